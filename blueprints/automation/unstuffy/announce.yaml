blueprint:
  name: "Unstuffy: announce advice on speakers"
  description: >-
    Says when to air and when to close, in Home Assistant's language. It keeps the quiet hours and
    snoozes, except for smoke, storm or frost at an open window.
  domain: automation
  homeassistant:
    min_version: 2026.10.4
  input:
    rooms:
      name: Rooms
      description: Left empty, all rooms.
      default: {}
      selector:
        target:
          entity:
            integration: unstuffy
    satellites:
      name: Voice satellites
      default: []
      selector:
        entity:
          multiple: true
          filter:
            domain: assist_satellite
    speakers:
      name: Media players
      default: []
      selector:
        entity:
          multiple: true
          filter:
            domain: media_player
    voice:
      name: Text-to-speech
      description: Media players need this.
      default: ""
      selector:
        entity:
          filter:
            domain: tts
    pause:
      name: Pause
      description: No prompt to air comes this soon after another announcement.
      default: 60
      selector:
        number:
          min: 0
          max: 480
          step: 5
          unit_of_measurement: min

mode: queued
# Smoke can reach all rooms at once. Ten announcements are enough.
max: 10
max_exceeded: silent
variables:
  satellites: !input satellites
  speakers: !input speakers
  voice: !input voice
  pause: !input pause
triggers:
  - trigger: unstuffy.advice_changed
    target: !input rooms
    options:
      advice: [open_window, air_briefly, open_door, run_fan, run_purifier, close_window, stop_fan]
conditions:
  - "{{ not trigger.under_way }}"
  - or:
      - "{{ trigger.urgent }}"
      - "{{ trigger.advice == 'close_window' and not trigger.quiet_hours }}"
      - and:
          - "{{ not (trigger.quiet_hours or trigger.snoozed or trigger.vacant) }}"
          # The difference is negative if the clock has been set back.
          - "{{ (as_timestamp(now()) - as_timestamp(this.attributes.last_triggered, 0)) | abs >= 60 * pause }}"
actions:
  - variables:
      message: "{{ trigger.room }}: {{ trigger.message | replace('₂', '2') }}"
  - if: "{{ satellites | count > 0 }}"
    then:
      - action: assist_satellite.announce
        continue_on_error: true
        target:
          entity_id: "{{ satellites }}"
        data:
          message: "{{ message }}"
  - if: "{{ speakers | count > 0 }}"
    then:
      - action: tts.speak
        target:
          entity_id: "{{ voice }}"
        data:
          media_player_entity_id: "{{ speakers }}"
          message: "{{ message }}"
