format: 1
name: own-camera
title: How much shake feels natural?
slots: 12
plugins: [handheld.py]

flow:
  - instructions: You will see two clips in turn. Say which feels more like walking there yourself.
  - part: shake
    task: choose
    scene: museum
    camera: {kind: handheld, shake_deg: $shake}
    until: {time_s: 3}
    factors:
      shake: {levels: [0, 0.5, 2], paired: true}
    repeats: 2
    ask: {prompt: "Which felt more natural?"}
    simulate: {preferences: {0.5: 1.5, 2: -0.5}}

analysis:
  - {kind: preference, part: shake}
  - {kind: scaling, part: shake}
