# Every step, question type and task that runs online. A word after # names each prompt.
format: 1
name: every-prompt
title: Edition 0
slots: 50
safety:
  sickness: {prompt: "#sickness", every: 1}
flow:
  - consent: "#consent"
  - questionnaire: about
    title: Edition 0
    items:
      - {id: age, type: number, prompt: "#age"}
      - {id: games, type: choice, prompt: "#games", options: [a, b, c]}
      - {id: plays, type: choice, several: true, prompt: "#plays", options: [a, b, c]}
      - {id: calm, prompt: "#calm", points: 3}
      - {id: effort, type: slider, prompt: "#effort", min: 1, max: 3, step: 1}
      - {id: liked, type: rank, prompt: "#liked", options: [a, b, c]}
      - {id: why, type: text, prompt: "#why"}
  - instructions: "#instructions"
  - part: naming
    task: identify
    scene: &clip {kind: video, file: "${clip}.mp4"}
    factors: {clip: [ant, bee]}
    fixation_s: 0
    ask: {hint: "#see_${clip}", prompt: "#name_${clip}", options: [a, b, c]}
  - {break: "#break", min_s: 0.2}
  - part: pair
    task: choose
    scene: *clip
    factors: {clip: {levels: [ant, bee], paired: true}}
    sample: 1
    fixation_s: 0
    ask:
      hint: "#see_pair"
      layout: side_by_side
      loop: true
      criteria: {smooth: "#smooth", near: "#near", wide: "#wide"}
  - part: order
    task: rank
    scene: *clip
    factors: {clip: {levels: [ant, bee, cat], together: true}}
    fixation_s: 0
    ask: {hint: "#see_three", criteria: {best: "#best", real: "#real"}}
  - part: rating
    task: rate
    scene: &ant {kind: video, file: ant.mp4}
    fixation_s: 0
    ask:
      hint: "#see_rated"
      items: [{id: nice, prompt: "#nice", points: 3}, {id: note, type: text, prompt: "#note"}]
  - part: roaming
    task: explore
    scene: *ant
    fixation_s: 0
    ask:
      prompt: "#ready"
      hint: "#see_explored"
      items: [{id: count, type: number, prompt: "#count"}]
  - part: change
    task: detect
    scene: *ant
    fixation_s: 0
    ask: {prompt: "#detect", signal: true, after_s: 1}
  - questionnaire: guess
    each: naming
    title: Edition 0
    items: [{id: which, type: choice, prompt: "#guess_${clip}", options: [a, b, c]}]
  - {reveal: "#reveal", of_part: naming, factor: clip}
online:
  media: {width_px: 160, height_px: 90}
  exits: {finished: {code: C0FFEE}}
