"""Write a fitted model for use without Python: as plain C, or its network as ONNX."""
