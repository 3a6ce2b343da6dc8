# A small study to start from. `camstudy check protocol.yaml` finds every mistake in it.
format: 1
name: my-study
title: Can people tell a walk from a run?
seed: 1      # with the slot, it decides every shuffle
slots: 12    # planned participants

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      You will watch short clips and answer a question about each.

      You may stop at any time, without giving a reason: press the End key, or the Stop button in a browser. Any motion then stops at once.
  - instructions: Watch each clip, then say how you were moving.
  - part: modes
    task: identify
    scene: museum
    camera: {kind: gait, mode: $mode, amplitude: $sway}   # $name takes a factor's level
    until: {time_s: 4}
    factors:
      sway: {levels: [0.5, 1], blocked: williams}          # in counterbalanced blocks
      mode: [walk, run]                                    # shuffled within each block
    repeats: 4
    ask:
      prompt: How were you moving?
      options: {walk: Walking, run: Running}
      correct: $mode
    simulate:                                              # only for `simulate` and `power`
      accuracy: 0.85
      when: [{where: {sway: 0.5}, accuracy: 0.7}]
  - questionnaire: closing
    items:
      - {id: comfort, type: likert, prompt: The clips were comfortable to watch., labels: [Disagree, Agree]}
      - {id: comments, type: text, prompt: "Is there anything that you would like to tell us?"}

analysis:
  - {kind: accuracy, part: modes, by: [sway, mode]}
  - {kind: pairwise, part: modes, value: correct, within: sway, correction: bonferroni}
  - {kind: likert, part: closing}
