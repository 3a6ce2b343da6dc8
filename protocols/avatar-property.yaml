format: 1
name: avatar-property
title: Judging an avatar's fitness and age from its gait
description: >-
  After driving two avatars over a hill, can people tell which was fitter, or older?
  A replication of Experiment 3 of Terziman et al.
seed: 3
slots: 12
input: {device: either} # `joystick` insists on one, as in the original.
display: {fov_deg: 60}
safety:
  sickness: {points: 7, stop_at: 5}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about how camera motion in a virtual room is perceived. You will move through a room twice at a time and compare the two. It takes about 15 minutes.

      Moving pictures make some people dizzy or sick. You may stop at any time, without giving a reason: press the End key, or the Stop button in a browser. Any motion then stops at once.

      Your answers and the keys or controls that you use are stored under a code, not under your name.
  - questionnaire: about-you
    title: About you
    items:
      - {id: age, type: number, prompt: "How old are you, in years?", min: 18, max: 99, whole: true, required: false}
      - id: sex
        type: choice
        prompt: What is your sex?
        options: {female: Female, male: Male, other: Another, unsaid: I prefer not to say}
      - id: gaming
        type: choice
        prompt: How often do you play first-person video games?
        options: {never: Never, yearly: A few times a year, monthly: Monthly, weekly: Weekly or more}
    simulate: {ratings: {age: 28}, spread: 5}
  - title: Your task
    instructions: |
      You will cross a museum with a low hill in it twice, each time as a different person, and then compare the two people. You set the effort; the path is straight. Try different paces.

      - With a joystick: push it forward, further for more effort. Choose with button 1 or 2, then pull the trigger.
      - With the keyboard: hold the up arrow for more effort and the down arrow for less; it stays where you leave it. Choose with 1 or 2, then press Enter.

      First come two pairs for practice.
  # Practice teaches the controls. It varies neither fitness nor age, and names no right answer.
  - part: practice
    practice: true
    task: choose
    scene: {kind: museum, bump: true}
    camera: {kind: gait, drive: throttle, body_height_m: $height}
    until: {distance_m: 10}
    factors:
      height: {levels: [1.6, 1.9], paired: true}
    ask:
      prompt: Which person was taller?
      hint: Push the stick forward, or hold the up arrow, to move.
      layout: sequence
  - order: williams
    of:
      - - title: Who is fitter?
          instructions: In this block, the two people differ in physical fitness. Pick the one who is fitter.
        - part: fitness
          task: choose
          scene: {kind: museum, bump: true}
          camera: {kind: gait, drive: throttle, fitness: $fitness}
          until: {distance_m: 10}
          factors:
            fitness: {levels: [fair, good, superior], paired: true}
          repeats: 3
          order: shuffled # Balanced blocks, as in the paper.
          ask: {prompt: "Which person was fitter?", layout: sequence, ranking: [superior, good, fair]}
          # Made-up people, to try the analysis on. These numbers are not findings.
          simulate:
            accuracy: 0.8
            spread: 0.5
            effect_spread: 0.3
      - - title: Who is older?
          instructions: In this block, the two people differ in age. Pick the one who is older.
        - part: age
          task: choose
          scene: {kind: museum, bump: true}
          camera: {kind: gait, drive: throttle, age: $age}
          until: {distance_m: 10}
          factors:
            age: {levels: [25, 35, 55], paired: true}
          repeats: 3
          order: shuffled # Balanced blocks, as in the paper.
          ask: {prompt: "Which person was older?", layout: sequence, ranking: [55, 35, 25]}
          simulate:
            accuracy: 0.7
            spread: 0.5
            effect_spread: 0.3
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: cues, type: text, prompt: "What did you go by to judge fitness, and age?"}
      - {id: comments, type: text, prompt: "Is there anything else that you would like to tell us?"}

analysis:
  - kind: accuracy
    title: Picking the fitter avatar, by which came first
    part: fitness
    by: [first, second]
    grid: true
    published:
      source: Terziman et al., Experiment 3
      rows:
        - {first: fair, second: good, mean: 0.72, sd: 0.28}
        - {first: good, second: fair, mean: 0.83, sd: 0.22}
        - {first: fair, second: superior, mean: 0.97, sd: 0.10}
        - {first: superior, second: fair, mean: 0.89, sd: 0.30}
        - {first: good, second: superior, mean: 1.00, sd: 0.00}
        - {first: superior, second: good, mean: 0.92, sd: 0.15}
  - kind: ttest
    title: Picking the fitter avatar, against guessing
    part: fitness
    value: correct
    first: first
    second: second
    chance: 0.5
    tail: greater
    correction: bonferroni
    published:
      source: Terziman et al., Experiment 3
      rows:
        - {a: fair, b: good, t: 4.21, p_corrected: 0.002}
        - {a: fair, b: superior, t: 9.94, p_corrected: "< .001"}
        - {a: good, b: superior, t: 21.06, p_corrected: "< .001"}
  - {kind: order_bias, title: Order bias in judging fitness, part: fitness}
  - kind: accuracy
    title: Picking the older avatar, by which came first
    part: age
    by: [first, second]
    grid: true
    published:
      source: Terziman et al., Experiment 3
      rows:
        - {first: 25, second: 35, mean: 0.58, sd: 0.29}
        - {first: 35, second: 25, mean: 0.75, sd: 0.21}
        - {first: 25, second: 55, mean: 0.83, sd: 0.27}
        - {first: 55, second: 25, mean: 0.97, sd: 0.10}
        - {first: 35, second: 55, mean: 0.92, sd: 0.15}
        - {first: 55, second: 35, mean: 0.89, sd: 0.22}
  - kind: ttest
    title: Picking the older avatar, against guessing
    part: age
    value: correct
    first: first
    second: second
    chance: 0.5
    tail: greater
    correction: bonferroni
    published:
      source: Terziman et al., Experiment 3
      rows:
        - {a: 25, b: 35, t: 3.63, p_corrected: 0.006}
        - {a: 25, b: 55, t: 8.40, p_corrected: "< .001"}
        - {a: 35, b: 55, t: 8.40, p_corrected: "< .001"}
  - {kind: order_bias, title: Order bias in judging age, part: age}
