format: 1
name: speed-factor
title: Naming the mode of locomotion when forward speed is exaggerated
description: >-
  Does multiplying forward speed by 2 or 3 help people to tell running and sprinting from walking?
  A replication of Experiment 4 of Terziman et al.
seed: 4
slots: 12
slots_reason: This is the size of the original experiment.
display: {fov_deg: 60}
safety:
  sickness: {points: 7, stop_at: 5}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about how camera motion in a virtual room is perceived. You will watch short clips and answer a question about each. It takes about 20 minutes.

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
      Each clip takes you through a museum, seen through the eyes of someone on foot. Watch it to the end, then say whether you were walking, running or sprinting. There are three blocks, and some clips are very short.

      - Press 1, 2 or 3 to choose, then Enter. If you are unsure, go by your impression.
      - Press Space at any time to get a break after the clip.

      First come three clips for practice.
  # Practice teaches the keys. It names no right answer, since the question is what people see untaught.
  - part: practice
    practice: true
    task: identify
    scene: museum
    camera: {kind: gait, mode: $mode, ratio: 0.6}
    until: {distance_m: 10}
    factors:
      mode: [walk, run, sprint]
    ask:
      prompt: How were you moving?
      options: {walk: Walking, run: Running, sprint: Sprinting}
  - instructions: That was the practice. The study begins now.
  - part: modes
    task: identify
    scene: museum
    camera: {kind: gait, mode: $mode, ratio: $ratio, speed_factor: $sf, sprint_cadence: divided}
    until: {distance_m: 10}
    factors:
      sf: {levels: [1, 2, 3], blocked: williams}
      mode: [walk, run, sprint]
      ratio: [0.25, 0.5, 0.75]
    repeats: 4
    order: shuffled # Balanced blocks, as in the paper.
    between_blocks:
      - break: That block is over. Rest for as long as you like.
    ask:
      prompt: How were you moving?
      options: {walk: Walking, run: Running, sprint: Sprinting}
      correct: $mode
    # Made-up people, to try the analysis on. These numbers are not findings.
    simulate:
      accuracy: 0.5
      spread: 0.5
      effect_spread: 0.3
      bias: {walk: 2}
      when:
        - {where: {sf: 2}, accuracy: 0.6}
        - {where: {sf: 3}, accuracy: 0.7}
        - {where: {mode: walk}, accuracy: 0.8}
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: cues, type: text, prompt: "What did you go by to tell the three apart?"}
      - {id: comments, type: text, prompt: "Is there anything else that you would like to tell us?"}

analysis:
  - kind: accuracy
    title: Accuracy by speed factor and mode
    part: modes
    by: [sf, mode]
    published:
      source: Terziman et al., Experiment 4
      rows:
        - {sf: 1, mode: walk, mean: 0.99, sd: 0.02}
        - {sf: 1, mode: run, mean: 0.22, sd: 0.22}
        - {sf: 1, mode: sprint, mean: 0.16, sd: 0.17}
        - {sf: 2, mode: walk, mean: 1.00, sd: 0.00}
        - {sf: 2, mode: run, mean: 0.36, sd: 0.31}
        - {sf: 2, mode: sprint, mean: 0.49, sd: 0.30}
        - {sf: 3, mode: walk, mean: 0.93, sd: 0.12}
        - {sf: 3, mode: run, mean: 0.50, sd: 0.27}
        - {sf: 3, mode: sprint, mean: 0.79, sd: 0.23}
  - {kind: confusion, title: Which mode was named for which, part: modes, by: sf}
  - kind: pairwise
    title: Speed factors compared within each mode
    part: modes
    value: correct
    within: sf
    by: mode
    correction: bonferroni
  # One mode may differ significantly and another not, without the two differing from each other.
  - {kind: anova, title: "Does speed help some modes more than others?", part: modes, value: correct, within: [sf, mode]}
  # A faster picture may only shift answers away from "walk". These three allow for that.
  - {kind: shares, title: How often each answer was given, part: modes, by: sf}
  - {kind: balanced_accuracy, title: Balanced accuracy against one third, part: modes, by: sf, chance: 1/3, tail: greater, family: all}
  - {kind: pairwise, title: Speed factors compared over all modes, part: modes, value: correct, within: sf, correction: bonferroni}
  - {kind: descriptives, title: Response time, part: modes, value: rt_s, by: [sf, mode], summary: median, grid: true}
