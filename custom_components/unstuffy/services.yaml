recommend_ventilation:
  target:
    entity:
      integration: unstuffy
  fields:
    curves:
      default: false
      selector:
        boolean: null
window_opened:
  target:
    entity:
      integration: unstuffy
  fields:
    minutes:
      selector:
        number:
          min: 1
          max: 720
          unit_of_measurement: min
          mode: box
window_closed:
  target:
    entity:
      integration: unstuffy
snooze:
  target:
    entity:
      integration: unstuffy
  fields:
    minutes:
      default: 60
      selector:
        number:
          min: 0
          max: 10080
          unit_of_measurement: min
          mode: box
    rest_of_today:
      default: false
      selector:
        boolean: null
start_test:
  target:
    entity:
      integration: unstuffy
  fields:
    scenario:
      required: true
      selector:
        select:
          options:
          - closed
          - door
          - window
          - cross
          - ventilator
          - purifier
          translation_key: test_scenario
get_test:
  target:
    entity:
      integration: unstuffy
finish_test:
  target:
    entity:
      integration: unstuffy
reject_test:
  target:
    entity:
      integration: unstuffy
  fields:
    scenario:
      selector:
        select:
          options:
          - closed
          - door
          - window
          - cross
          - ventilator
          - purifier
          translation_key: test_scenario
calibrate:
  target:
    entity:
      integration: unstuffy
  fields:
    scenario:
      required: true
      selector:
        select:
          options:
          - closed
          - door
          - window
          - cross
          - ventilator
          - purifier
          translation_key: test_scenario
    file:
      example: decay.csv
      selector:
        text: null
    start:
      selector:
        datetime: null
    end:
      selector:
        datetime: null
    date_order:
      selector:
        select:
          options:
          - dmy
          - mdy
          - ymd
          translation_key: date_order
    columns:
      example: '{"C1": "co2"}'
      selector:
        object: null
    occupants:
      selector:
        number:
          min: 0
          max: 5000
          mode: box
    changes:
      example: '[45, 60]'
      selector:
        object: null
    outdoor_co2:
      selector:
        number:
          min: 200
          max: 2000
          mode: box
          unit_of_measurement: ppm
    rated_flow:
      selector:
        number:
          min: 1
          max: 1000000
          mode: box
          unit_of_measurement: m³/h
    natural_loss:
      selector:
        number:
          min: 0
          max: 1000
          step: any
          mode: box
          unit_of_measurement: /h
    pressure:
      default: 4
      selector:
        number:
          min: 0.1
          max: 200
          step: 0.1
          mode: box
          unit_of_measurement: Pa
    method:
      default: least_squares
      selector:
        select:
          options:
          - least_squares
          - kriging
          translation_key: calibration_method
    ranges:
      example: '{"air_changes": [0.1, 2]}'
      selector:
        object: null
    values:
      example: '{"co2_plateau": 450}'
      selector:
        object: null
    guidance:
      default: false
      selector:
        boolean: null
    report:
      example: decay.html
      selector:
        text: null
    overwrite:
      default: false
      selector:
        boolean: null
calibration_report:
  target:
    entity:
      integration: unstuffy
  fields:
    file:
      example: classroom.html
      selector:
        text: null
    guidance:
      default: false
      selector:
        boolean: null
    overwrite:
      default: false
      selector:
        boolean: null
compare_retrofits:
  target:
    entity:
      integration: unstuffy
  fields:
    leakage:
      default: 0.5
      selector:
        number:
          min: 0
          max: 1
          step: 0.01
          mode: box
    ventilator_flow:
      selector:
        number:
          min: 1
          max: 1000000
          mode: box
          unit_of_measurement: m³/h
    heat_recovery:
      default: 0.8
      selector:
        number:
          min: 0
          max: 1
          step: 0.01
          mode: box
    filter_efficiency:
      default: 0.85
      selector:
        number:
          min: 0
          max: 1
          step: 0.01
          mode: box
    cadr:
      selector:
        number:
          min: 1
          max: 1000000
          mode: box
          unit_of_measurement: m³/h
    outdoor_pm25:
      selector:
        number:
          min: 0
          max: 1000
          mode: box
          unit_of_measurement: μg/m³
    outdoor_temperature:
      selector:
        number:
          min: -70
          max: 60
          mode: box
          unit_of_measurement: °C
    report:
      example: retrofit.html
      selector:
        text: null
    overwrite:
      default: false
      selector:
        boolean: null
calibrate_co2_chip:
  target:
    entity:
      integration: unstuffy
      domain: sensor
      device_class: carbon_dioxide
  fields:
    reference:
      default: 430
      selector:
        number:
          min: 400
          max: 2000
          unit_of_measurement: ppm
          mode: box
cancel_ventilation:
  target:
    entity:
      integration: unstuffy
apply_ventilation:
  target:
    entity:
      integration: unstuffy
  fields:
    plan:
      example: fan_67
      selector:
        text: null
    minutes:
      selector:
        number:
          min: 1
          max: 720
          unit_of_measurement: min
          mode: box
cross_calibrate:
  fields:
    reference:
      required: true
      selector:
        entity:
          domain:
          - sensor
          - input_number
    sensors:
      required: true
      selector:
        entity:
          domain:
          - sensor
          - input_number
          multiple: true
    start:
      selector:
        datetime: {}
    end:
      selector:
        datetime: {}
    apply:
      default: true
      selector:
        boolean: {}
undo_cross_calibration:
  fields:
    sensors:
      required: true
      selector:
        entity:
          domain:
          - sensor
          - input_number
          multiple: true
import_history:
  target:
    entity:
      integration: unstuffy
  fields:
    file:
      required: true
      example: aranet4.csv
      selector:
        text: null
    time_zone:
      example: Europe/Berlin
      selector:
        text: null
    date_order:
      selector:
        select:
          options:
          - dmy
          - mdy
          - ymd
          translation_key: date_order
    match:
      example: bedroom
      selector:
        text: null
    columns:
      example: '{"T1": "temperature (°F)", "T2": "ignore"}'
      selector:
        object: null
export_history:
  target:
    entity:
      integration: unstuffy
  fields:
    file:
      example: bedroom.csv
      selector:
        text: null
    overwrite:
      default: false
      selector:
        boolean: null
get_forecast:
  target:
    entity:
      integration: unstuffy
  fields:
    plan:
      example: '[{"minutes": 45, "people": 25}, {"minutes": 10, "window": "open"},
        {"minutes": 45, "window": "closed"}]'
      selector:
        object: null
assess_event:
  target:
    entity:
      integration: unstuffy
  fields:
    people:
      required: true
      example: 12
      selector:
        number:
          min: 1
          max: 100000
          mode: box
    hours:
      example: 3
      selector:
        number:
          min: 0.1
          max: 336
          step: any
          mode: box
          unit_of_measurement: h
    activity:
      selector:
        select:
          translation_key: activity
          options:
          - sleeping
          - quiet_work
          - lesson
          - conversation
          - party
          - singing
          - exercise
    pathogen:
      selector:
        select:
          translation_key: pathogen
          options:
          - weak
          - typical
          - strong
    mask:
      selector:
        select:
          translation_key: mask
          options:
          - none
          - cloth
          - surgical
          - ffp2
    quanta:
      selector:
        number:
          min: 0
          max: 100000
          step: any
          mode: box
          unit_of_measurement: 1/h
    air_changes:
      selector:
        number:
          min: 0
          max: 1000
          step: any
          mode: box
          unit_of_measurement: 1/h
    cadr:
      selector:
        number:
          min: 0
          max: 100000
          step: any
          mode: box
          unit_of_measurement: m³/h
    target:
      default: 0.5
      selector:
        number:
          min: 0.001
          max: 1000
          step: any
          mode: box
get_risk_forecast:
  target:
    entity:
      integration: unstuffy
  fields:
    plan:
      example: '[{"minutes": 45, "people": 25}, {"minutes": 10, "window": "open"}]'
      selector:
        object: null
    purifier:
      selector:
        number:
          min: 0
          max: 1
          step: 0.05
meter_moved:
  target:
    entity:
      integration: unstuffy
  fields:
    meter:
      selector:
        entity:
          domain: sensor
          multiple: true
    hours_ago:
      default: 0
      selector:
        number:
          min: 0
          max: 168
          unit_of_measurement: h
          mode: box
    to:
      selector:
        device:
          integration: unstuffy
          model: Room
use_similar_room:
  target:
    entity:
      integration: unstuffy
  fields:
    like:
      selector:
        device:
          integration: unstuffy
          model: Room
load_virtual_model:
  target:
    entity:
      integration: unstuffy
  fields:
    file:
      required: true
      example: virtual.onnx
      selector:
        text: null
    trained_here:
      default: false
      selector:
        boolean: null
remove_virtual_model:
  target:
    entity:
      integration: unstuffy
answer:
  fields:
    question:
      required: true
      selector:
        select:
          options:
          - air
          - window
          - stuffy
          translation_key: question
    room:
      example: Bedroom
      selector:
        text: null
    language:
      selector:
        language:
          languages:
          - en
          - de
    asked_by:
      selector:
        text: null
    heard_by:
      selector:
        device: null
weekly_report:
  target:
    entity:
      integration: unstuffy
  fields:
    last_day:
      selector:
        date: null
    days:
      default: 7
      selector:
        number:
          min: 1
          max: 28
          mode: box
    file:
      example: week.html
      selector:
        text: null
    overwrite:
      default: false
      selector:
        boolean: null
