
// This is joined to the report's script, which is one module that exports nothing.

export { IN_DRAWER, IN_PAGE, cardOf, data, followAddress, go, hasOneTopic, isBrief, parseFilter, showControls, state };

// The page in a file holds its quotes. The live one asks the server for them.
export function takeOverDrawer(show) {
  showQuotes = show;
}
