format: 1
name: every-task
title: Every task, simulated
seed: 3
slots: 4
stations: [north, south]
groups: {arm: [seated, standing]}
safety:
  sickness: {points: 7, stop_at: 5}
exclusion:
  - {rule: too_fast, rt_s: 0.05, max_share: 0.5}
flow:
  - consent: Will you take part?
  - instructions: Watch, then answer.
  - part: modes
    task: identify
    scene: museum
    camera: {kind: gait, mode: $mode, speed_factor: $sf}
    until: {time_s: 0.2}
    conditions: ../modes.csv
    factors:
      sf: {levels: [1, 2], blocked: williams}
    ask: {prompt: "How did you move?", options: {walk: Walking, run: Running}, correct: $mode}
  - part: change
    task: detect
    scene: museum
    camera: {kind: gait, mode: run, change: {mode: sprint, after_m: [0.2, 0.3]}}
    until: {time_s: 0.7}
    ask: {before: run, after: sprint}
  - part: pairs
    task: choose
    scene: museum
    camera: {kind: bob, amplitude: $clip}
    until: {time_s: 0.1}
    factors:
      clip: {levels: {sway: $size, glide: 0}, paired: true}
      size: {staircase: {method: up-down, min: 0.1, max: 2, down: 1}}
    ask: {prompt: "Which one swayed?", ranking: [sway, glide]}
  - part: comfort
    task: rate
    scene: museum
    camera: linear
    until: {time_s: 0.1}
    ask: {items: [{id: calm, prompt: "How calm was that?", points: 5}]}
  - part: stroll
    task: explore
    scene: museum
    camera: {kind: linear, drive: throttle}
    until: {time_s: 0.3}
    ask: {items: [{id: seen, type: choice, prompt: "What did you see?", options: [statues, cars], correct: statues}]}
  - questionnaire: closing
    items:
      - {id: age, type: number, prompt: "How old are you?", min: 18, max: 99}
      - {id: note, type: text, prompt: "Anything else?"}
analysis:
  - {kind: accuracy, part: modes, by: [sf]}
  - {kind: descriptives, part: comfort, value: calm}
