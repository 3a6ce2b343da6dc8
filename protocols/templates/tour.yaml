# What `camstudy demo` runs: a taste of each camera model, in about two minutes.
format: 1
name: demo
title: A short tour of camstudy
description: A few trials with each of the three camera models. It is a demonstration, not a study.
slots: 6
display: {quality: medium}
input: {device: keyboard}

flow:
  - title: A two-minute tour
    instructions: |
      First come six short clips through a museum. After each, say how you were moving: press 1, 2 or 3, then Enter.

      Escape stops the tour at any time.
  - part: gait
    task: identify
    scene: museum
    camera: {kind: gait, mode: $mode, ratio: 0.75}
    until: {time_s: 2}
    factors: {mode: [walk, run, sprint]}
    repeats: 2
    ask:
      prompt: How were you moving?
      options: {walk: Walking, run: Running, sprint: Sprinting}
      correct: $mode
    simulate: {accuracy: 0.6, when: [{where: {mode: walk}, accuracy: 0.9}]}
  - title: Two cameras
    instructions: Now two cameras follow the same target, side by side. One of them has mass, springs and motors.
  - part: rig
    task: choose
    scene: enemies
    camera: $camera
    until: {time_s: 7}
    factors: {camera: {levels: [direct, rig], paired: true}}
    ask: {prompt: "Which would you rather play with?", layout: side_by_side}
    simulate: {preferences: {rig: 1}}
  - part: story
    task: explore
    scene: story
    camera: {kind: navigation, mode: assisted}
    until: {time_s: 20}
    ask:
      prompt: >-
        Last, the start of a story. Walk about with the arrow keys.
        Near a spotlight, the camera helps you into place for the next event.
      items:
        - {id: view, prompt: "I had a good view of the action.", labels: [Strongly disagree, Strongly agree]}
    simulate: {ratings: 3.5}

analysis:
  - {kind: accuracy, title: Accuracy by mode, part: gait, by: mode}
  - {kind: confusion, title: Which mode was named for which, part: gait}
  - {kind: pairwise, title: Accuracy compared between modes, part: gait, value: correct, within: mode}
  - {kind: preference, title: The rig against a direct camera, part: rig}
  - {kind: likert, title: The view of the story, part: story}
