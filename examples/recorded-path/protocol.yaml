# Two camera paths from files: one as Unity logs it, one as a TUM trajectory.
# Both were computed for this example, not captured. Put your own in their place, and see how
# each is read with `camstudy inspect handheld.csv --axes unity`.
format: 1
name: recorded-path
title: A handheld take and a steadied one
seed: 1
slots: 8
flow:
  - instructions: You will see a short walk through a museum four times. Rate each clip.
  - part: takes
    task: rate
    scene: museum
    camera: $take # The trial ends when the path does.
    factors:
      take:
        levels:
          handheld: {kind: recorded, file: handheld.csv, axes: unity}
          steadied: {kind: recorded, file: steadied.txt, interpolation: cubic}
    repeats: 2
    ask:
      items:
        - {id: comfort, prompt: "How comfortable was that to watch?", labels: [Not at all, Very]}
        - {id: realism, prompt: "How much was it like being there on foot?", labels: [Not at all, Very]}
    simulate:
      ratings: {comfort: 4, realism: 3}
      when:
        - {where: {take: handheld}, ratings: {comfort: 3, realism: 4}}
analysis:
  - {kind: likert, part: takes, by: take, reliability: false}
  - {kind: pairwise, part: takes, value: [comfort, realism], within: take, family: all}
