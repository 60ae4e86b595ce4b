is_advised:
  target:
    entity:
      integration: unstuffy
  fields:
    advice:
      selector:
        select:
          multiple: true
          translation_key: advised_action
          options:
          - open_window
          - air_briefly
          - keep_open
          - close_window
          - keep_closed
          - open_door
          - run_fan
          - stop_fan
          - run_purifier
          - none
    only_urgent:
      required: true
      default: false
      selector:
        boolean: null
    behavior:
      required: true
      default: any
      selector:
        automation_behavior:
          mode: condition
is_limit_near:
  target:
    entity:
      integration: unstuffy
  fields:
    minutes:
      required: true
      default: 30
      selector:
        number:
          min: 0
          max: 120
          step: 5
          unit_of_measurement: min
    behavior:
      required: true
      default: any
      selector:
        automation_behavior:
          mode: condition
is_risk_raised:
  target:
    entity:
      integration: unstuffy
  fields:
    level:
      required: true
      default: high
      selector:
        select:
          options:
          - elevated
          - high
          translation_key: raised_risk
    behavior:
      required: true
      default: any
      selector:
        automation_behavior:
          mode: condition
has_air_event:
  target:
    entity:
      integration: unstuffy
  fields:
    kinds:
      selector:
        select:
          multiple: true
          translation_key: air_event_kind
          options:
          - particles
          - fumes
          - co2_surge
          - cold
          - heat
          - damp
          - dry
          - light
          - co2_ahead
    behavior:
      required: true
      default: any
      selector:
        automation_behavior:
          mode: condition
has_sensor_fault:
  target:
    entity:
      integration: unstuffy
  fields:
    behavior:
      required: true
      default: any
      selector:
        automation_behavior:
          mode: condition
