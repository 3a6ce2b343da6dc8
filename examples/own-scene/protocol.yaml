# A walk up a ramp in a model of your own. Put a .glb, .gltf or .obj in its place, see how it is
# read with `camstudy inspect colonnade.obj`, and look at it with `camstudy render`.
format: 1
name: own-scene
title: Walking through a model of your own
seed: 1
slots: 12
flow:
  - instructions: You will walk up a ramp twice. Then say which felt more like walking.
  - part: walks
    task: choose
    scene: {kind: model, file: colonnade.obj, up: y, units: m, start_m: [0, 0], heading_deg: 0}
    camera: $view # Each of these follows the model's ground.
    until: {distance_m: 9}
    factors:
      view:
        paired: true
        levels: {gait: {kind: gait}, bob: {kind: bob}, linear: {kind: linear}}
    ask: {prompt: "Which felt more like walking?"}
analysis:
  - {kind: preference, part: walks}
