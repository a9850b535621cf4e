"""The preference classifiers of the Pixie paper."""
