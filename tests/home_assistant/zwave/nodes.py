"""Nodes as the Z-Wave JS server describes them."""

ASLEEP, DEAD, ALIVE = 1, 3, 4


def create_value(command_class, name, reading, key=None, **metadata):
    return {
        "endpoint": 0,
        "commandClass": command_class,
        "commandClassName": str(command_class),
        "property": name,
        "propertyName": str(name),
        **({"propertyKey": key, "propertyKeyName": key} if key else {}),
        "ccVersion": 8,
        "metadata": {
            "type": "number",
            "readable": True,
            "writeable": False,
            "label": key or name,
            **metadata,
        },
        "value": reading,
    }


def create_measurement(name, sensor_type, scale, unit, reading):
    return create_value(49, name, reading, unit=unit, ccSpecific={"sensorType": sensor_type, "scale": scale})


def create_notification(name, notification_type, key, states, reading=0):
    return create_value(
        113, name, reading, key, states=states, ccSpecific={"notificationType": notification_type}
    )


def create_parameter(number, label, unit, reading, minimum=0, maximum=32767):
    limits = {"min": minimum, "max": maximum, "valueSize": 2, "allowManualEntry": True}
    return create_value(112, number, reading, label=label, unit=unit, writeable=True, **limits)


def create_node(node_id, name, *values, label="Multilevel Sensor", **fields):
    kind = {level: {"key": 1, "label": label} for level in ("basic", "generic", "specific")}
    return {
        "nodeId": node_id,
        "index": 0,
        "name": name,
        "status": ALIVE,
        "ready": True,
        "isControllerNode": False,
        "canSleep": False,
        "manufacturerId": 1,
        "productType": 1,
        "productId": 1,
        "firmwareVersion": "1.0",
        "deviceClass": kind,
        "endpoints": [{"nodeId": node_id, "index": 0, "deviceClass": kind, "commandClasses": []}],
        "values": list(values),
        **fields,
    }


CO2, PM25, VOC = "Carbon dioxide (CO₂) level", "Particulate Matter 2.5", "Volatile Organic Compound level"
MOTION = create_notification(
    "Home Security", 7, "Motion sensor status", {"0": "idle", "8": "Motion detection"}
)


def create_meter(*parameters, **fields):
    """A 9-in-1 multisensor."""
    return create_node(
        2,
        "Meter",
        create_measurement(CO2, 17, 0, "ppm", 640),
        create_measurement(PM25, 35, 1, "µg/m³", 9),
        create_measurement(VOC, 39, 1, "ppm", 0.21),
        create_measurement("Air temperature", 1, 0, "°C", 22.5),
        create_measurement("Dew point", 11, 0, "°C", 11),
        create_measurement("Humidity", 5, 0, "%", 48),
        create_measurement("Illuminance", 3, 1, "Lux", 280),
        create_measurement("Loudness", 30, 0, "dB", 41),
        MOTION,
        *parameters,
        **fields,
    )


def create_contact(*positions, **fields):
    states = dict(zip("012", ("Closed", "Open", *positions), strict=False))
    return create_node(
        4, "Contact", create_notification("Access Control", 6, "Opening state", states), **fields
    )
