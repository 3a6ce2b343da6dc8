format: 1
name: begun
slots: 6
groups: {arm: [left, right]}
flow:
  - part: few
    task: rate
    scene: corridor
    camera: {kind: linear, speed_m_s: $speed}
    until: {time_s: 0.05}
    factors: {speed: [1, 2, 3]}
    ask: {items: [{id: fun, prompt: Fun}]}
  - part: scored
    task: identify
    scene: corridor
    camera: {kind: linear, speed_m_s: $speed}
    until: {time_s: 0.05}
    factors: {speed: [1, 2]}
    repeats: 3
    ask: {prompt: How fast, options: [1, 2], correct: $speed}
