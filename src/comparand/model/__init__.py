"""Model folders, the gate, ONNX Runtime and span decoding."""
