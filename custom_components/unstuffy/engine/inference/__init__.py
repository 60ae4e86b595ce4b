"""Inference with ONNX models."""
