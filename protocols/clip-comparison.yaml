format: 1
name: clip-comparison
title: Comparing camera methods on clips
description: >-
  Which of several methods moves the camera more smoothly, and which frames the subject better?
  Each person judges a sample of the pairs, and the choices are put on one scale.
seed: 1
slots: 24
input: {device: either}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about how camera motion is perceived. You will watch pairs of short clips and answer two questions about each pair.

      Moving pictures make some people dizzy or sick. You may stop at any time, without giving a reason: press the End key, or the Stop button in a browser. Any motion then stops at once.

      Your answers and the keys or controls that you use are stored under a code, not under your name.
  - questionnaire: about-you
    title: About you
    items:
      - id: sight
        type: choice
        prompt: Can you see this screen sharply, with your glasses or lenses if you wear them?
        options: {sharp: "Yes", blurred: "No"}
        correct: sharp
        screen_out: true
      - {id: age, type: number, prompt: "How old are you, in years?", min: 18, max: 99, whole: true, required: false}
      - id: filming
        type: choice
        prompt: How much experience do you have of filming or editing video?
        options: {none: None, hobby: As a hobby, work: In my work or studies}
    simulate: {ratings: {age: 28}, spread: 5}
  - title: Your task
    instructions: |
      Two clips play side by side. They show the same scene, filmed in two ways. Watch them once to the end. They then keep playing while you answer two questions.

      - Smoothness: which camera moves with fewer shakes and jolts?
      - Framing: which camera keeps the subject better in the picture?

      Judge the camera, and not what happens in the scene. Press Space, or the Break button in a browser, to get a break after the pair. First comes one pair for practice.
  - part: practice
    practice: true
    task: choose
    scene: &scene {kind: video, file: "clips/${method}/${clip}.mp4"}
    factors: &factors
      clip: {levels: [ball-1, ball-2, ball-3, stunt-1, stunt-2, stunt-3], random: true}
      method: {levels: [smoothed, lagging, handheld, stepped], paired: true}
    sample: 1
    ask: &ask
      layout: side_by_side
      loop: true
      tie: Cannot tell
      criteria:
        smooth: Which camera moves more smoothly?
        framing: Which camera frames the subject better?
  - instructions: The study begins now.
  - part: pairs
    task: choose
    scene: *scene
    factors: *factors
    sample: 18   # trials for each person
    checks:
      - {clip: ball-1, first: smoothed, second: broken, correct: smoothed}
      - {clip: stunt-1, first: broken, second: smoothed, correct: smoothed}
    ask: *ask
    # Made-up people, to try the analysis on. These numbers are not findings.
    simulate:
      unit: jod
      criteria:
        smooth: {smoothed: 1, lagging: 1.2, handheld: -0.7, stepped: -1.5}
        framing: {smoothed: 1, lagging: -1, handheld: 0.5, stepped: -0.5}
      spread: 0.3
      effect_spread: 0.2
      item_spread: 0.3
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: comments, type: text, prompt: "Is there anything that you would like to tell us?"}

exclusion:
  - {rule: checks, part: pairs, min_correct: 1}

analysis:
  - {kind: scaling, title: Smoothness, part: pairs, value: smooth, unit: jod}
  - {kind: scaling, title: Framing, part: pairs, value: framing, unit: jod}
  - {kind: preference, title: Smoothness in each pair, part: pairs, value: smooth}
  - {kind: preference, title: Framing in each pair, part: pairs, value: framing}
  - {kind: order_bias, title: Leaning to the left or right, part: pairs, value: smooth}
