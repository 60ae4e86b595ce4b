"""The subset of ONNX's protobuf schema that the executor reads. The `onnx` package has no musl build."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# The number and type of each field, from onnx.proto. An asterisk marks a repeated field.
_MESSAGES = {
    "Model": {"graph": (7, "Graph"), "opset_import": (8, "*OperatorSet"), "metadata_props": (14, "*Entry")},
    "OperatorSet": {"domain": (1, "string"), "version": (2, "int64")},
    "Entry": {"key": (1, "string"), "value": (2, "string")},
    "Graph": {
        "node": (1, "*Node"),
        "initializer": (5, "*Tensor"),
        "input": (11, "*Value"),
        "output": (12, "*Value"),
    },
    "Node": {
        "input": (1, "*string"),
        "output": (2, "*string"),
        "op_type": (4, "string"),
        "attribute": (5, "*Attribute"),
        "domain": (7, "string"),
    },
    "Attribute": {"name": (1, "string"), "i": (3, "int64")},
    "Tensor": {
        "dims": (1, "*int64"),
        "data_type": (2, "int32"),
        "float_data": (4, "*float"),
        "int64_data": (7, "*int64"),
        "name": (8, "string"),
        "raw_data": (9, "bytes"),
        "data_location": (14, "int32"),
    },
    "Value": {"name": (1, "string"), "type": (2, "Type")},
    "Type": {"tensor_type": (1, "TensorType")},
    "TensorType": {"elem_type": (1, "int32"), "shape": (2, "Shape")},
    "Shape": {"dim": (1, "*Dimension")},
    "Dimension": {"dim_value": (1, "int64")},
}


def _build_model_class() -> Any:
    field_proto = descriptor_pb2.FieldDescriptorProto
    schema = descriptor_pb2.FileDescriptorProto(name="onnx_subset.proto", syntax="proto3")
    for message_name, fields in _MESSAGES.items():
        message = schema.message_type.add(name=message_name)
        for name, (number, declaration) in fields.items():
            type_name = declaration.removeprefix("*")
            label = field_proto.LABEL_OPTIONAL if type_name == declaration else field_proto.LABEL_REPEATED
            field = message.field.add(name=name, number=number, label=label)
            if type_name in _MESSAGES:
                field.type, field.type_name = field_proto.TYPE_MESSAGE, type_name
            else:
                field.type = getattr(field_proto, f"TYPE_{type_name.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))


ModelProto = _build_model_class()
