format: 1
name: frozen
slots: 5
flow:
  - part: clips
    task: rate
    scene: {kind: ball, distance_m: $distance}
    camera: $camera
    until: {time_s: 0.05}
    factors:
      camera: [direct, eased]
      distance: {levels: [6, 8, 10], random: true}
    ask: {items: [{id: comfort, prompt: "How comfortable?", points: 7}]}
    simulate: {ratings: 4, item_spread: 0.8, when: [{where: {camera: eased}, ratings: 6}]}
analysis:
  - {kind: pairwise, title: Pooled, value: comfort, within: camera}
  - {kind: wilcoxon, title: Ranked, value: comfort, within: camera}
  - {kind: wilcoxon, title: One scene, value: comfort, within: camera, where: {distance: 6}}
  - {kind: ttest, title: Each scene, value: comfort, chance: 4, by: distance}
  - {kind: mixed, title: Modelled, value: comfort, within: camera}
