# Every way of ordering things, so that the pinned schedule covers each.
format: 1
name: everything
seed: 11
slots: 12
groups: {arm: [left, right]}
flow:
  - order: williams
    of:
      - {part: limited, task: identify, scene: museum, factors: {a: [x, y], b: [1, 2, 3]}, repeats: 2, max_run: {a: 1}}
      - {part: pairs, task: choose, scene: museum, factors: {c: {levels: [p, q, r], paired: true}}}
      - part: nested
        task: identify
        scene: museum
        factors:
          outer: {levels: [1, 2], blocked: permutations}
          inner: {levels: [u, v, w], blocked: shuffled}
          a: [x, y]
        exclude: [{arm: left, inner: w}]
  - order: shuffled
    of:
      - {part: runs, task: explore, scene: museum, factors: {a: [x, y]}, repeats: 2, order: permutations, then: [{a: z}]}
      - {part: square, task: rate, scene: museum, factors: {b: [1, 2, 3, 4]}, repeats: 2, order: williams}
