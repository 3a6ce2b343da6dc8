format: 1
name: my-study
seed: 4
slots: 12                     # planned participants
flow:
  - instructions: Watch each clip, then say how you were moving.
  - part: modes
    task: identify
    scene: museum
    camera: {kind: gait, mode: $mode, ratio: $ratio, speed_factor: $sf}
    until: {distance_m: 10}
    factors:
      sf: {levels: [1, 2, 3], blocked: williams}
      mode: [walk, run, sprint]
      ratio: [0.25, 0.5, 0.75]
    repeats: 4                # each a shuffled run through the unblocked factors
    ask:
      prompt: How were you moving?
      options: {walk: Walking, run: Running, sprint: Sprinting}
      correct: $mode
analysis:
  - {kind: accuracy, part: modes, by: [sf, mode]}
  - {kind: pairwise, part: modes, value: correct, within: sf, correction: bonferroni}
