# Videos and images as stimuli, in three tasks. Put your own files in clips/.
format: 1
name: own-clips
title: Steady and shaky clips
seed: 1
slots: 12
flow:
  - instructions: Two clips play side by side. Say which is steadier.
  - part: steadiness
    task: choose
    scene: {kind: video, file: "clips/${clip}.mp4"} # The trial ends when the videos do.
    factors:
      clip: {levels: [steady, shaky, turns-shaky], paired: true}
    ask:
      prompt: Which was steadier?
      layout: side_by_side
      ranking: [steady, turns-shaky, shaky]

  - instructions: Press Enter as soon as the camera starts to shake. It may not.
  - part: onset
    task: detect
    scene: {kind: video, file: $clip.file, event_s: 1} # Presses are timed from here.
    factors:
      clip:
        levels:
          change: {file: clips/turns-shaky.mp4, shakes: true}
          none: {file: clips/steady.mp4, shakes: false}
    repeats: 4
    ask: {signal: $clip.shakes}

  - instructions: Now rate two pictures.
  - part: lenses
    task: rate
    scene: {kind: image, file: "clips/${lens}.jpg"}
    until: {time_s: 2}
    factors:
      lens: [narrow, wide]
    ask:
      items:
        - {id: natural, prompt: "How natural did the room look?", labels: [Not at all, Very]}
analysis:
  - {kind: accuracy, part: steadiness, by: [pair]}
  - {kind: accuracy, part: onset, by: [clip]}
  - {kind: likert, part: lenses, by: lens}
