format: 1
name: transition-detection
title: Noticing a change between walking, running and sprinting
description: >-
  Do people notice when the gait camera changes mode, and can they tell that from a change of speed alone?
  A replication of Experiment 2 of Terziman et al.
seed: 2
slots: 12
display: {fov_deg: 60}
safety:
  sickness: {points: 7, stop_at: 5}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about how camera motion in a virtual room is perceived. You will watch short clips and press a key when you notice a change. It takes about 20 minutes.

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
      Each clip takes you through a museum, seen through the eyes of someone on foot. In some clips that person changes between walking, running and sprinting. In others they only go faster or slower in the same way of moving.

      - Press Enter as soon as you notice a change in the way of moving.
      - Do not press if only the speed changes.
      - You can still press for a moment after the clip has ended.
      - Press Space at any time to get a break after the clip.

      First come four clips for practice.
  - part: practice
    practice: true
    task: detect
    scene: museum
    camera:
      kind: gait
      mode: $from_mode
      ratio: 0.6
      change: {mode: $to_mode, ratio: 0.9, after_m: [4, 6]}
    until: {distance_m: 10}
    factors:
      from_mode: [walk, run]
      to_mode: [walk, run]
    ask: &ask
      prompt: Press Enter when the way of moving changes.
      before: $from_mode
      after: $to_mode
      key: enter
      after_s: 1.5
  - instructions: That was the practice. The study begins now, and you will no longer be told whether you were right.
  - part: transitions
    task: detect
    scene: museum
    camera:
      kind: gait
      mode: $from_mode
      ratio: $from_ratio
      change: {mode: $to_mode, ratio: $to_ratio, after_m: [4, 6]}
    until: {distance_m: 10}
    factors:
      from_mode: [walk, run, sprint]
      from_ratio: [0.4, 0.8]
      to_mode: [walk, run, sprint]
      to_ratio: [0.4, 0.8]
    exclude: # 22 of the 36 conditions remain.
      - {from_mode: $to_mode, from_ratio: $to_ratio}
      - {from_mode: walk, to_mode: sprint}
      - {from_mode: sprint, to_mode: walk}
    repeats: 4
    order: shuffled # Balanced blocks, as in the paper.
    after:
      44: [{break: You are half way. Rest for as long as you like.}]
    ask: *ask
    # Made-up people, to try the analysis on. These numbers are not findings.
    simulate: {accuracy: 0.75, spread: 0.5, effect_spread: 0.3, rt_s: 0.7}
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: cues, type: text, prompt: "What did you go by to notice a change?"}
      - {id: comments, type: text, prompt: "Is there anything else that you would like to tell us?"}

analysis:
  - kind: accuracy
    title: Accuracy by first and second mode
    part: transitions
    by: [from_mode, to_mode]
    grid: true
    published:
      source: Terziman et al., Experiment 2
      rows:
        - {from_mode: walk, to_mode: walk, mean: 0.92, sd: 0.12}
        - {from_mode: walk, to_mode: run, mean: 0.45, sd: 0.30}
        - {from_mode: run, to_mode: walk, mean: 0.45, sd: 0.27}
        - {from_mode: run, to_mode: run, mean: 0.81, sd: 0.26}
        - {from_mode: run, to_mode: sprint, mean: 0.86, sd: 0.15}
        - {from_mode: sprint, to_mode: run, mean: 0.71, sd: 0.22}
        - {from_mode: sprint, to_mode: sprint, mean: 0.69, sd: 0.30}
  # A slow walk leaves far longer to answer than a sprint, so these two count the first 1.5 s only.
  - {kind: detection, title: Sensitivity within 1.5 s, part: transitions, window_s: 1.5}
  - {kind: detection, title: Sensitivity to each transition within 1.5 s, part: transitions, window_s: 1.5, by: from_mode, signal_by: to_mode, family: all}
  - kind: descriptives
    title: Latency of every press after the change
    part: transitions
    where: {response: 1}
    value: rt_s
    by: [from_mode, to_mode]
    summary: median
    grid: true
