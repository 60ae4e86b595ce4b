"""Control of fans, purifiers and motorized windows, after the user's opt-in.

`room_control` turns a room's state and the hazards into a `ControlRequest` for each of its actuators.
`reconciler` decides, without a clock or I/O, which command is due. `actuator` connects it to an entity,
`drivers` translates states and commands, and `registry` keeps the actuators and stores their `state`.
"""
