format: 1
name: travelled-distance
title: Do bobbing and footsteps change how far people think they have gone?
description: >-
  Participants are carried along an endless corridor, with or without head bobbing and the sound of
  footsteps, and then glide the same distance themselves.
seed: 13
slots: 24
input: {device: either}
display: {fov_deg: 60}
safety:
  sickness: {points: 7, stop_at: 5, every: 12}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about the feeling of distance on a screen. You will be moved along a corridor, and then cover the same distance yourself. It takes about 15 minutes, and you will wear headphones.

      The motion makes some people dizzy or sick. You may stop at any time, without giving a reason: press the End key. Any motion then stops at once.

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
        prompt: How often do you play 3D video games with a mouse and keyboard?
        options: {never: Never, yearly: A few times a year, monthly: Monthly, weekly: Weekly or more}
    simulate: {ratings: {age: 28}, spread: 5}

  - title: How far was that?
    instructions: |
      Please put the headphones on. In each trial, you are first carried along a corridor. Sometimes you will hear footsteps.

      Then it is your turn: go the same distance again. The up arrow speeds you up and the down arrow slows you down. Press Enter when you have gone as far. You cannot go back.

      Your speed will differ from the one at which you were carried. Go by the distance, and do not count seconds or steps. The first two trials are for practice.
  - part: practice
    practice: true
    task: reproduce
    scene: corridor
    camera: {kind: linear, speed_m_s: 1.4}
    until: {distance_m: $distance}
    factors: {distance: [5, 8]}
  - part: distances
    task: reproduce
    scene: corridor
    # With no amplitude it glides, and still takes the steps that are heard.
    camera: {kind: gait, ratio: $pace, amplitude: $bobbing}
    sound: {footsteps: $footsteps}
    until: {distance_m: $distance}
    factors:
      bobbing: {levels: {steady: 0, bobbing: 1}}
      footsteps: {levels: {silent: none, heard: stone}}
      distance: [4, 7, 10]
      # Two speeds, so that the time taken does not give the distance away.
      pace: {levels: {easy: 0.75, brisk: 1}}
    # Made-up people, to try the analysis on. These numbers are not findings.
    simulate:
      gain: 0.85
      scatter: 0.15
      effect_spread: 0.3
      when:
        - {where: {bobbing: bobbing}, gain: 0.93}
        - {where: {footsteps: heard}, gain: 0.9}
        - {where: {bobbing: bobbing, footsteps: heard}, gain: 0.98}
  - questionnaire: strategy
    title: How you did it
    items:
      - id: counted
        type: choice
        prompt: Did you count steps or seconds?
        options: {never: Never, sometimes: Sometimes, mostly: Most of the time}
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: comments, type: text, prompt: "Is there anything that you would like to tell us?"}

analysis:
  - {kind: anova, title: Distance reproduced over distance carried, part: distances, value: ratio, within: [bobbing, footsteps]}
  - {kind: reproduction, title: Reproduced against carried distance, part: distances, within: [bobbing, footsteps]}
  - {kind: pairwise, title: Whether people went by the time taken, part: distances, value: ratio, within: pace}
