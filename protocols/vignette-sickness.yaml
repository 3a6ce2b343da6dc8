format: 1
name: vignette-sickness
title: Does a vignette reduce sickness?
description: >-
  Two groups walk through a garden for ten minutes, one with a vignette that closes as they move.
  They rate their discomfort every minute, and their symptoms before and after.
seed: 11
slots: 64
allocation: random
groups:
  vignette: [0, 0.45]  # The share of the view that is hidden while moving.
input: {mouse: {deg_per_count: 0.05}}
display: {fov_deg: 75}
safety:
  sickness: {item: discomfort, stop_at: 15, then: [after, experience]}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about discomfort in first-person video games. You will walk through a garden on the screen for ten minutes. It takes about 15 minutes in all.

      It may make you dizzy or sick. If you rate your discomfort as strong, the walk ends by itself. You may also stop at any time, without giving a reason: press the End key. Any motion then stops at once.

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
  - questionnaire: before
    title: How do you feel right now?
    items: &symptoms
      - {id: queasy, prompt: "How queasy are you?", lowest: 0, points: 7, labels: &how [Not at all, Very]}
      - {id: dizzy, prompt: "How dizzy are you?", lowest: 0, points: 7, labels: *how}
      - {id: eyes, prompt: "How tired are your eyes?", lowest: 0, points: 7, labels: *how}
      - {id: head, prompt: "How heavy or sore is your head?", lowest: 0, points: 7, labels: *how}
    scores: &total {symptoms: {items: [queasy, dizzy, eyes, head], scoring: sum}}
    # Made-up people, to try the analysis on. These numbers are not findings.
    simulate: {ratings: 0.4}

  - title: A walk in the garden
    instructions: |
      Walk with W, A, S and D, and look around with the mouse. Go to the yellow marker: each time you reach it, it moves to the next gate. Keep walking until the time is up.

      Every minute the walk pauses, and you rate your discomfort from 0 to 20. Think of queasiness and dizziness, and not of boredom.
  # There is no practice, since it would add to the exposure.
  - part: walk
    task: explore
    scene: {kind: course, waypoints: 600, hills_m: 1}
    camera: {kind: free, speed_m_s: 3}
    view: {vignette: {strength: $vignette, dynamic: true, feather_deg: 16}}
    until: {time_s: 600}
    during:
      every_s: 60
      items:
        - {id: discomfort, type: slider, prompt: "How much discomfort do you feel now?", min: 0, max: 20, labels: [None, Unbearable]}
    simulate:
      ratings: {discomfort: 1}
      rise_per_min: 0.9
      spread: 3
      noise: 1
      when: [{where: {vignette: 0.45}, rise_per_min: 0.5}]
  - questionnaire: after
    title: How do you feel right now?
    items: *symptoms
    scores: *total
    simulate:
      ratings: 2.4
      spread: 1
      when: [{where: {vignette: 0.45}, ratings: 1.6}]
  - questionnaire: experience
    title: About the walk
    items:
      - {id: presence, prompt: "I felt as if I were in the garden.", points: 7, labels: &agree [Strongly disagree, Strongly agree]}
      - {id: view, prompt: "I could see as much as I needed to.", points: 7, labels: *agree}
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: comments, type: text, prompt: "Is there anything that you would like to tell us?"}

analysis:
  # Whoever stops has their highest rating on record, so this test keeps everybody. The report also
  # tests whether the groups differ in stopping, and in the time to it.
  - {kind: welch, title: Highest discomfort, part: walk, value: discomfort_max, between: vignette}
  - {kind: time_course, title: Discomfort minute by minute, part: walk, value: discomfort, between: vignette}
  - {kind: anova, title: Symptoms before and after, part: [before, after], value: symptoms, within: part, between: vignette}
  - {kind: welch, title: What the vignette costs, part: experience, value: [presence, view], between: vignette, correction: holm}
  - {kind: descriptives, title: Whether both groups moved as much, part: walk, value: [path_length_m, waypoints_passed, collisions], by: vignette}
