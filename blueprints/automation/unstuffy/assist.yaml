blueprint:
  name: "Unstuffy: ask Assist about the air"
  description: >-
    Answers "how is the air in the bedroom", "should I open a window" and "when will it get stuffy",
    in English and German. Expose each room's Advice sensor to Assist first.
  domain: automation
  homeassistant:
    min_version: 2026.10.4
  input:
    air:
      name: How is the air?
      description: "{room} stands for the name of a room, area or floor."
      selector: &sentences
        text:
          multiple: true
      default:
        - (how is|how's) the air [quality] [[in] here]
        - (how is|how's) the air [quality] (in|on) {room}
        - wie ist [hier] die (Luft|Luftqualität) [hier]
        - wie ist die (Luft|Luftqualität) (im|in) {room}
    window:
      name: Should I open a window?
      selector: *sentences
      default:
        - should (I|we) (open (a|the) window|air [the room]) [[in] here]
        - should (I|we) (open (a|the) window|air) (in|on) {room}
        - should (I|we) open the {room} window
        - (soll|sollte|sollen|sollten) (ich|wir) [hier] (lüften|(ein|das) Fenster (öffnen|aufmachen))
        - (soll|sollte|sollen|sollten) (ich|wir) (im|in) {room} (lüften|(ein|das) Fenster (öffnen|aufmachen))
        - (soll|sollte|sollen|sollten) (ich|wir) (ein|das) Fenster (im|in) {room} (öffnen|aufmachen)
    stuffy:
      name: When will it get stuffy?
      selector: *sentences
      default:
        - when (will|does) it (get|be) stuffy [[in] here]
        - when (will|does) it (get|be) stuffy (in|on) {room}
        - when will the {room} (get|be) stuffy
        - wann wird es [hier] stickig
        - wann wird es (im|in) {room} stickig

mode: parallel
triggers:
  - trigger: conversation
    id: air
    command: !input air
  - trigger: conversation
    id: window
    command: !input window
  - trigger: conversation
    id: stuffy
    command: !input stuffy
actions:
  - action: unstuffy.answer
    # One template for all fields, since one of its own would turn the room "1.10" into the number 1.1.
    data: >-
      {{ {
        "question": trigger.id,
        "room": trigger.slots.get("room"),
        "language": trigger.user_input.language,
        "asked_by": trigger.user_input.context.user_id,
        "heard_by": trigger.device_id,
      } }}
    response_variable: answer
  - set_conversation_response: "{{ answer.speech }}"
