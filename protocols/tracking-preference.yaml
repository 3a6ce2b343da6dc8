format: 1
name: tracking-preference
title: Which camera would people rather follow a target with?
description: >-
  Compares a physically simulated camera rig with a direct look-at camera, an eased one and a blend,
  by paired choices and ratings in four scenes, and asks whether people can name the rig's characters.
seed: 7
slots: 24
input: {device: either}
display: {fov_deg: 60}
safety:
  sickness: {points: 7, stop_at: 5}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about how a video game's camera should follow a target. You will watch short clips, compare them and rate them. It takes about half an hour, with breaks.

      Some of the clips move quickly, which makes some people dizzy or sick. You may stop at any time, without giving a reason: press the End key, or the Stop button in a browser. Any motion then stops at once.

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

  - title: Which would you rather play with?
    instructions: |
      Imagine a game in which the camera keeps a target in view for you. You will see the same action twice, through two different cameras, and then pick the one that you would rather play with. There are no right answers.

      The target is a ball, the robot under a pink marker, a distant balloon, or an opponent in blue.

      Choose with 1 or 2, then press Enter. The first pair is for practice.
  # Practice shows no camera that is compared later, so that none is more familiar than another.
  - part: practice
    practice: true
    task: choose
    scene: ball
    camera: {kind: eased, ease_s: $ease}
    until: {time_s: 5}
    factors:
      ease: {levels: [0.4, 1.6], paired: true}
    exclude: [{first: 1.6}]
    ask: {prompt: "Which would you rather play with?"}
  - part: preference
    task: choose
    scene: $scene
    camera: $camera
    until: {time_s: 8}
    factors:
      scene: {levels: [ball, enemies, terrain, stunt], blocked: williams}
      camera:
        paired: true
        levels: &cameras
          direct: direct
          eased: eased
          physical: rig
          blend: blend
    # Where the target never jumps, eased is direct.
    exclude:
      - {scene: [terrain, stunt], first: [direct, eased], second: [direct, eased]}
    ask: {prompt: "Which would you rather play with?", layout: sequence}
    # Made-up people, to try the analysis on. These numbers are not findings.
    simulate:
      preferences: {eased: 0.6, physical: 0.9, blend: 0.6}
      spread: 0.7
      effect_spread: 0.3
      when:
        - {where: {scene: [terrain, stunt]}, preferences: {eased: 0, physical: -0.4, blend: 0.6}}
  - break: You are a little past half way. Rest your eyes for a moment.

  - title: Rating the cameras
    instructions: Now you will see one clip at a time. After each, say how far you agree with four statements about the camera.
  - part: ratings
    task: rate
    scene: $scene
    camera: $camera
    until: {time_s: 8}
    factors:
      scene: [ball, enemies, terrain, stunt]
      camera: {levels: *cameras}
    exclude: [{scene: [terrain, stunt], camera: eased}]
    ask:
      items: &scales
        - {id: following, prompt: "The target was easy to follow.", points: 7, labels: &agree [Strongly disagree, Strongly agree]}
        - {id: realism, prompt: "The camera moved realistically.", points: 7, labels: *agree}
        - {id: immersion, prompt: "I felt as if I were there.", points: 7, labels: *agree}
        - {id: comfort, prompt: "It was comfortable to watch.", points: 7, labels: *agree}
    simulate: &made-up-ratings
      ratings: 4.5
      noise: 0.9
      effect_spread: 0.3
      when:
        - {where: {camera: direct}, ratings: {following: 5.5, realism: 3, immersion: 3.5, comfort: 4}}
        - {where: {camera: physical}, ratings: {following: 4, realism: 5.5, immersion: 5, comfort: 4}}

  - title: Your turn
    instructions: |
      Now you choose the target. Press Enter, or pull the trigger, to switch between the two robots. Switch as often as you like, both slowly and quickly.

      You get 15 seconds with each of four cameras, and rate each one afterwards.
  - part: switching
    task: rate
    scene: {kind: enemies, switching: participant}
    camera: $camera
    until: {time_s: 15}
    factors:
      camera: {levels: *cameras}
    order: williams
    ask:
      hint: Enter or the trigger switches the target.
      items: *scales
    simulate: *made-up-ratings

  - title: The camera's character
    instructions: |
      Last, imagine that a person holds the camera. After each clip, say whether they seemed lazy, normal or frantic.

      Choose with 1, 2 or 3, then press Enter.
  # Feedforward would overpower the lazy spring. There is no practice, since the question is whether
  # the names fit without being taught.
  - part: characters
    task: identify
    scene: $scene
    camera: {kind: rig, preset: $preset, feedforward: false}
    until: {time_s: 7}
    factors:
      scene: [ball, enemies]
      preset: [lazy, normal, frantic]
    repeats: 2
    ask:
      prompt: What was the camera operator like?
      options: {lazy: Lazy, normal: Normal, frantic: Frantic}
      correct: $preset
    simulate: {accuracy: 0.7, effect_spread: 0.3, bias: {normal: 3}}
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: reasons, type: text, prompt: "What made you prefer one camera to another?"}
      - {id: comments, type: text, prompt: "Is there anything else that you would like to tell us?"}

analysis:
  - kind: preference
    title: Which would you rather play with?
    part: preference
    by: scene
    exact: true  # A share is 0, 0.5 or 1, which is too coarse for a t-test.
    correction: bonferroni
    family: by
  - {kind: tracking, title: Preference beside what each camera did, part: preference, by: scene}
  - {kind: scaling, title: Preference scale in each scene, part: preference, by: scene}
  - {kind: order_bias, title: Preference for the first of a pair, part: preference}
  - {kind: likert, title: Ratings after watching, part: ratings, by: scene, within: camera, reliability: false, grid: true}
  - kind: wilcoxon
    title: The rig against each other camera, after watching
    part: ratings
    value: [following, realism, immersion, comfort]
    by: scene
    within: camera
    contrasts: [[physical, direct], [physical, eased], [physical, blend]]
    exact: true
    correction: holm
  - {kind: likert, title: Ratings after switching targets, part: switching, within: camera, reliability: false, grid: true}
  - kind: wilcoxon
    title: The rig against each other camera, after switching targets
    part: switching
    value: [following, realism, immersion, comfort]
    within: camera
    contrasts: [[physical, direct], [physical, eased], [physical, blend]]
    exact: true
    correction: holm
  - {kind: confusion, title: Naming the characters, part: characters}
  - {kind: balanced_accuracy, title: Naming the characters against guessing, part: characters}
