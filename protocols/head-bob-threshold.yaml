format: 1
name: head-bob-threshold
title: The smallest head bob that can be seen
description: >-
  How small an oscillation of the camera can people tell from a smooth glide?
  Two interleaved QUEST+ staircases find out, for vertical and for sideways motion.
seed: 5
slots: 12
display: {fov_deg: 60}
safety:
  sickness: {points: 7, stop_at: 5}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about how camera motion in a virtual room is perceived. You will watch pairs of short clips and compare them. It takes about 20 minutes.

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
      You will see two short clips, one after the other. In one the view glides smoothly. In the other it also sways, up and down or from side to side. Say which one swayed.

      - Press 1 or 2 to choose, then Enter.
      - The sway gets smaller as you get it right, so you will often have to guess. That is as it should be.
      - Press Space at any time to get a break after the pair.

      First come four easy pairs for practice.
  - part: practice
    practice: true
    task: choose
    scene: museum
    # Each direction is 1 mm in size, so `amplitude` counts millimetres from the middle to a peak.
    camera: &camera
      kind: bob
      speed_m_s: 1.2
      period_s: 0.5
      vertical_m: $direction.vertical_m
      lateral_m: $direction.lateral_m
      amplitude: $clip
    until: {time_s: 2}
    factors:
      direction: &direction
        levels:
          vertical: {vertical_m: 0.001, lateral_m: 0}
          sideways: {vertical_m: 0, lateral_m: 0.001}
      clip: {levels: {sway: 40, glide: 0}, paired: true}
    ask: &ask {prompt: "Which clip swayed?", layout: sequence, ranking: [sway, glide]}
  - instructions: That was the practice. The study begins now, and you will no longer be told whether you were right.
  - part: threshold
    task: choose
    scene: museum
    camera: *camera
    until: {time_s: 2}
    factors:
      direction: *direction
      clip: {levels: {sway: $size_mm, glide: 0}, paired: true}
      size_mm:
        staircase: {method: quest+, min: 0.2, max: 40, scale: log, guess: 0.5, lapse: 0.02}
    repeats: 25 # Both orders each time: 50 trials for each staircase.
    after:
      50: [{break: You are half way. Rest for as long as you like.}]
    ask: *ask
    # Made-up people, to try the analysis on. These numbers are not findings.
    simulate:
      threshold: 3
      spread: 0.5
      effect_spread: 0.3
      when:
        - {where: {direction: sideways}, threshold: 5}
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: cues, type: text, prompt: "Where did you look, and what did you go by?"}
      - {id: comments, type: text, prompt: "Is there anything else that you would like to tell us?"}

analysis:
  - kind: psychometric
    title: Accuracy against the size of the sway
    part: threshold
    level: size_mm
    by: direction
    log: true
    guess: 0.5
    lapse: 0.02
  # Fifty trials do not always fix a slope. With the slope given, everybody keeps their thresholds.
  - kind: psychometric
    title: Thresholds, with the slope fixed
    name: thresholds
    part: threshold
    level: size_mm
    by: direction
    log: true
    guess: 0.5
    lapse: 0.02
    slope: 4
  - {kind: pairwise, title: Vertical against sideways threshold, part: thresholds, value: log_threshold, within: direction}
  - {kind: order_bias, title: Order bias, part: threshold}
  - {kind: descriptives, title: Response time, part: threshold, value: rt_s, by: direction, summary: median}
