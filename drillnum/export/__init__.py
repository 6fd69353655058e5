"""Write a fitted model for use without Python: as plain C, or its network as ONNX."""

from drillnum.export.c_export import Footprint, export_c
from drillnum.export.onnx_network import export_onnx

__all__ = ["Footprint", "export_c", "export_onnx"]
