advice_changed:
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
limit_approaching:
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
risk_rose:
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
air_event:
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
sensor_fault:
  target:
    entity:
      integration: unstuffy
