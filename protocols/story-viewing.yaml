format: 1
name: story-viewing
title: Watching a story from inside, with and without assistance
description: >-
  Does a pull toward authored viewpoints help people to see and follow a story that they roam
  in? A blind comparison after the pilot study of Liu, Li and Christie, with objective measures.
seed: 5
slots: 24 # Four times through the six orders.
input: {device: either}
display: {fov_deg: 60}
safety:
  sickness: {points: 7, stop_at: 5, every: 1}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about watching a short animated story while walking about in it. You will watch the same story five times and answer questions. It takes about 15 to 20 minutes. The showings may differ in ways that we will explain at the end.

      Moving pictures make some people dizzy or sick. You may stop at any time, without giving a reason: press the End key. Any motion then stops at once.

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
  - title: Walking about
    instructions: |
      You will stand in a room where a story is played. The characters cannot see you, and will not wait for you. If you are in their way, they nudge you aside.

      - The up and down arrows walk forward and back. The left and right arrows turn.
      - With a joystick, push it forward or back to walk, and sideways to turn.
      - Spotlights mark good places from which to watch what happens next. Any one will do. The arrow on the floor shows which way to face, and the beam goes out as the moment starts.

      First, half a minute of practice in another room.
  - part: practice
    practice: true
    task: explore
    scene: {kind: story, story: warm-up-2}
    camera: {kind: navigation, mode: regular}
    ask: {hint: "Up and down walk. Left and right turn."}
  - title: The story
    instructions: |
      Ada and her granddaughter June have two visitors: Victor, who deals in antiques, and his porter, Finn.

      - Ada is seated, in purple.
      - Victor wears a top hat.
      - June wears blue.
      - Finn wears orange.

      The story lasts 80 seconds. Watch what people do, and not only what they say. Questions about it follow.

  - part: runs
    task: explore
    scene: {kind: story, story: golden-bird-2}
    camera: {kind: navigation, mode: $condition}
    factors:
      condition: [regular, assisted]
    repeats: 2
    order: permutations
    then: [{condition: must-see}]
    on_void: repeat_now
    ask:
      prompt: The story is about to start. Put your hand on the controls.
      items:
        - {id: events_seen, prompt: "I saw the moments that mattered.", labels: &agree [Strongly disagree, Strongly agree]}
        - {id: framing, prompt: "I had a good view of the action.", labels: *agree}
        - {id: plot, prompt: "I understood what was going on.", labels: *agree}
        - {id: comfort, prompt: "Watching in this way was comfortable.", labels: *agree}
    # Made-up people, to try the analysis on. These numbers are not findings.
    # What they see is not declared: they steer, and are scored as anyone is.
    simulate:
      ratings: 3
      effect_spread: 0.3
      when:
        - {where: {condition: [assisted, must-see]}, ratings: 3.5}
    after:
      1:
        # No line of the dialogue, and no other question, answers any of these.
        - questionnaire: comprehension
          title: What happened?
          items:
            - id: gift
              type: choice
              prompt: Early on, what did Victor hand to somebody?
              options: {key: A key, money: Banknotes, letter: A letter, bottle: A bottle}
              correct: money
            - id: taker
              type: choice
              prompt: Who took the golden bird off its pedestal?
              options: {ada: Ada, victor: Victor, june: June, finn: Finn}
              correct: finn
            - id: held_up
              type: choice
              prompt: What did Ada hold up while Victor talked of his journey?
              options: {book: A book, fan: A fan, mirror: A mirror, photograph: A photograph}
              correct: mirror
            - id: first_hidden
              type: choice
              prompt: Where was the bird hidden first?
              options: &places {chest: In the red chest, clock: In the clock, urn: In the blue urn, books: Behind the books}
              correct: chest
            - id: pointed_at
              type: choice
              prompt: What did Ada do when she said that it was chilly?
              options: {pointed: She pointed at something, waved: She waved at Finn, drank: She drank her tea, clapped: She clapped}
              correct: pointed
            - id: left_instead
              type: choice
              prompt: The bird was moved again. What was left in its place?
              options: {cup: A cup, book: A book, teapot: A teapot, nothing: Nothing}
              correct: teapot
            - id: then_hidden
              type: choice
              prompt: Where was the bird hidden the second time?
              options: *places
              correct: urn
            - id: blamed
              type: choice
              prompt: At whom did Victor point, after he had left his chair?
              options: {ada: Ada, june: June, finn: Finn, nobody: At nobody}
              correct: june
            - id: last_holder
              type: choice
              prompt: Who held the bird at the very end?
              options: {ada: Ada, victor: Victor, june: June, finn: Finn}
              correct: ada
          simulate:
            accuracy: 0.55
            effect_spread: 0.3
            when:
              - {where: {condition: assisted}, accuracy: 0.65}

  - title: The five showings
    instructions: |
      The showings were not all alike. In each, one of these was true:

      - No help: only you moved the view.
      - A pull: near a spotlight, the program drew you to it and turned your view.
      - A pull and cuts: it also jumped to a spotlight if you were late.

      Please say which you think each showing was. Guess if you do not know.
  - questionnaire: guesses
    title: Which was it?
    each: runs
    items:
      - id: guess
        type: choice
        prompt: Think back to showing number ${run}. What kind was it?
        options: {regular: No help, assisted: A pull, must-see: A pull and cuts}
        correct: $condition
    simulate:
      accuracy: 0.6
      effect_spread: 0.3
      bias: {must-see: 0.1}
      when:
        - {where: {condition: must-see}, accuracy: 0.9}
  - title: Which was which
    reveal: This is what they were. In the last questions, "the help" means the pull, without the cuts.
    of_part: runs
    factor: condition
    labels: {regular: No help, assisted: A pull, must-see: A pull and cuts}
  - questionnaire: opinions
    title: Your opinion
    items:
      - {id: turning_accepted, prompt: "I did not mind the program turning my view for me.", labels: *agree}
      - {id: turning_speed, prompt: "When it turned my view, the pace felt right.", labels: *agree}
      - {id: moving_accepted, prompt: "I did not mind the program moving me.", labels: *agree}
      - {id: moving_speed, prompt: "When it moved me, the pace felt right.", labels: *agree}
      - {id: helps_control, prompt: "With the help, it was easier to get the view that I wanted.", labels: *agree}
      - {id: helps_events, prompt: "With the help, I caught more of the important moments.", labels: *agree}
      - {id: helps_plot, prompt: "With the help, it was easier to keep up with the story.", labels: *agree}
      - {id: viewing_quality, prompt: "With the help, the story was better to watch.", labels: *agree}
      - {id: prefers_help, prompt: "Given the choice, I would turn the help on.", labels: *agree}
      - {id: potential, prompt: "I can think of games or films that could use help like this.", labels: *agree}
      - {id: prefers_roaming, prompt: "I would rather walk about in a story than watch it as a film.", labels: *agree}
      - {id: would_rewatch, prompt: "I would watch a story like this again, from other places.", labels: *agree}
      - {id: presence, prompt: "Walking about made me feel more as if I were in the room.", labels: *agree}
      - {id: likes_story, prompt: "Walking about made me enjoy the story more.", labels: *agree}
    simulate: {ratings: 3.5}
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: noticed, type: text, prompt: "When, if ever, did you first notice the program moving or turning you?"}
      - {id: in_the_way, type: text, prompt: "Did the help or the cuts ever get in your way? How?"}
      - {id: comments, type: text, prompt: "Is there anything else that you would like to tell us?"}

text:
  reveal_line: "Showing ${run}: ${level}"

# `exposure` counts the showings of a condition as they really came, voided ones included. The
# repeat of a voided first run is therefore a second exposure, and a third is not analysed.
analysis:
  - kind: event_visibility
    title: Key events that each condition let viewers see
    part: runs
    by: condition
  - kind: pairwise
    title: Visible share of key events, assisted against regular
    part: runs
    value: visible_share
    within: condition
    by: exposure
    where: {exposure: [1, 2], condition: [regular, assisted]}
    contrasts: [[assisted, regular]]
    family: all
  - kind: comprehension
    title: Comprehension after the first run
    part: comprehension
    value:
      [gift_correct, taker_correct, held_up_correct, first_hidden_correct, pointed_at_correct,
       left_instead_correct, then_hidden_correct, blamed_correct, last_holder_correct]
    between: condition
    contrasts: [[assisted, regular]]
    first_exposure: true # After a voided first run, the story has been seen more than once.
  - kind: descriptives
    title: Ratings by run and aspect
    part: runs
    value: &aspects [events_seen, framing, plot, comfort]
    by: [condition, exposure]
    where: {exposure: [1, 2]}
    sd: population
    grid: true
    published:
      source: Liu, Li and Christie, six participants
      rows:
        - {condition: regular, exposure: 1, value: events_seen, mean: 3.00, sd: 1.15}
        - {condition: regular, exposure: 1, value: framing, mean: 3.33, sd: 0.94}
        - {condition: regular, exposure: 1, value: plot, mean: 3.00, sd: 0.82}
        - {condition: regular, exposure: 1, value: comfort, mean: 3.00, sd: 0.82}
        - {condition: regular, exposure: 2, value: events_seen, mean: 3.67, sd: 0.75}
        - {condition: regular, exposure: 2, value: framing, mean: 3.67, sd: 0.75}
        - {condition: regular, exposure: 2, value: plot, mean: 4.00, sd: 0.00}
        - {condition: regular, exposure: 2, value: comfort, mean: 3.50, sd: 0.50}
        - {condition: assisted, exposure: 1, value: events_seen, mean: 4.17, sd: 0.37}
        - {condition: assisted, exposure: 1, value: framing, mean: 4.17, sd: 0.37}
        - {condition: assisted, exposure: 1, value: plot, mean: 4.17, sd: 0.69}
        - {condition: assisted, exposure: 1, value: comfort, mean: 3.83, sd: 0.37}
        - {condition: assisted, exposure: 2, value: events_seen, mean: 4.17, sd: 0.69}
        - {condition: assisted, exposure: 2, value: framing, mean: 4.17, sd: 0.69}
        - {condition: assisted, exposure: 2, value: plot, mean: 4.17, sd: 0.69}
        - {condition: assisted, exposure: 2, value: comfort, mean: 4.17, sd: 0.69}
        - {condition: must-see, exposure: 1, value: events_seen, mean: 4.83, sd: 0.37}
        - {condition: must-see, exposure: 1, value: framing, mean: 4.00, sd: 0.58}
        - {condition: must-see, exposure: 1, value: plot, mean: 4.33, sd: 0.47}
        - {condition: must-see, exposure: 1, value: comfort, mean: 2.83, sd: 0.69}
  - kind: pairwise
    title: Ratings, assisted against regular
    part: runs
    value: *aspects
    within: condition
    by: exposure
    where: {exposure: [1, 2], condition: [regular, assisted]}
    contrasts: [[assisted, regular]]
    family: all
    published:
      source: Liu, Li and Christie, whose test is not named and is taken to be uncorrected
      rows:
        - {exposure: 1, value: events_seen, p: "< .05"}
        - {exposure: 1, value: framing, p: "< .05"}
        - {exposure: 1, value: comfort, p: "< .05"}
        - {exposure: 2, value: comfort, p: "< .05"}
  - {kind: likert, title: Ratings by condition, part: runs, value: *aspects, by: condition, reliability: false}
  - kind: likert
    title: Opinions after unblinding
    part: opinions
    sd: population
    reliability: false
    published:
      source: Liu, Li and Christie, whose items were worded differently
      rows:
        - {value: turning_accepted, mean: 4.67, sd: 0.75}
        - {value: turning_speed, mean: 4.50, sd: 0.50}
        - {value: moving_accepted, mean: 4.00, sd: 0.82}
        - {value: moving_speed, mean: 3.83, sd: 0.90}
        - {value: helps_control, mean: 4.33, sd: 0.47}
        - {value: helps_events, mean: 4.50, sd: 0.50}
        - {value: helps_plot, mean: 4.00, sd: 0.58}
        - {value: viewing_quality, mean: 4.33, sd: 0.47}
        - {value: prefers_help, mean: 4.50, sd: 0.50}
        - {value: potential, mean: 4.33, sd: 0.75}
        - {value: prefers_roaming, mean: 4.00, sd: 1.15}
        - {value: would_rewatch, mean: 4.33, sd: 0.75}
        - {value: presence, mean: 4.33, sd: 0.94}
        - {value: likes_story, mean: 3.83, sd: 0.37}
  - {kind: confusion, title: Guesses of each run's condition, part: guesses, value: guess, expected: condition}
  - kind: ttest
    title: Check of the blinding
    part: guesses
    value: guess_correct
    where: {condition: [regular, assisted]}
    chance: 0.5 # The most that guessing can give over two runs of each.
    tail: greater
  - {kind: event_arrivals, title: Check of the manipulation, part: runs, by: condition}
  - {kind: viewpoint_distance, title: Distance to the viewpoint, part: runs, by: condition}
  - {kind: shared_control, title: User against system control, part: runs, by: condition}
  - {kind: floor_paths, title: Paths on the floor plan, part: runs, by: condition}
