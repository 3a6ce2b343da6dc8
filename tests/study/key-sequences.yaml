# What people press, and the answer that it must give: in the lab's window and in the browser alike.
#
# Each entry is a question, and rows of [presses, outcome] or [presses, outcome, changes].
#   a, Enter, Left    that key of a US keyboard
#   é@Digit2          the key at that position, which types that on the person's layout
#   click:B           a click on that option, or on that number of a scale or a slider
#   pad:1, pad:up     a game pad's button or stick; pad:enter is its trigger
#   pause             two seconds. All other presses are 50 ms apart.
# The outcome is the stored value, or {asks: TEXT} where the question stays and says TEXT.

- question: {lowest: 0, points: 21}
  rows:
    - [1 5 Enter, 15, 0]
    - [1 Backspace 5 Enter, 5, 1]
    - [1 5 Backspace 2 Enter, 2, 1]
    - [1 5 Backspace Enter, {asks: Please answer}]
    - [1 click:7 2 Enter, 2, 2]
    - [1 pause 5 Enter, 5, 1]
    - [1 Right 5 Enter, 5, 2]
    - [2 1 5 Enter, 15, 1]
    - [2 5 Enter, 5, 1]
    - [0 5 Enter, 5, 1]
    - [1 0 3 Enter, 3, 1]
    - [3 . 5 Enter, {asks: Please answer}]
    - [3 . Enter, 3, 0]
    - ["- 2 Enter", {asks: Please answer}]
    - ["- 2 Enter 2 Enter", 2, 0]
    - [Right Right Enter, 11, 1]
    - [2 0 Right Enter, 20, 0]
    - [click:7 click:7 Enter, 7, 0]
    # French without Shift and with it, Czech, Arabic, Persian and Programmer Dvorak
    - ["&@Digit1 -@Digit6 Enter", 16, 0]
    - [1@Digit1 Shift 6@Digit6 Enter, 16, 0]
    - [+@Digit1 ř@Digit5 Enter, 15, 0]
    - [١@Digit1 ٥@Digit5 Enter, 15, 0]
    - [۱@Digit1 ۵@Digit5 Enter, 15, 0]
    - [7@Digit2 Enter, 7, 0]
    - [8@Minus Enter, 8, 0]
    # The keypad, with NumLock and without
    - [1@Numpad1 2@Numpad2 Enter, 12, 0]
    - [End@Numpad1 ArrowDown@Numpad2 Enter, 12, 0]

- question: {lowest: -10, points: 21}
  rows:
    - ["- 2 Enter", -2, 0]
    - ["- 1 0 Enter", -10, 0]
    - ["- pause 2 Enter", -2, 0]
    - ["- 2 3 Enter", 3, 1]
    - [4 - 2 Enter, -2, 1]
    - ["- Backspace 2 Enter", 2, 0]
    - ["-@Digit6 Shift 2@Digit2 Enter", -2, 0]
    - ["-@Digit6 é@Digit2 Enter", -2, 0]
    - [1 -@Digit6 é@Digit2 Enter, -2, 1]
    - ["-@Digit6 Enter", {asks: Please answer}]
    - [Shift 6@Digit6 Enter, 6, 0]
    - ["-@Slash 2 Enter", -2, 0]
    - [−@NumpadSubtract 2 Enter, -2, 0]

- question: {lowest: -2, points: 8}
  rows:
    - ["- 5 Enter", {asks: Please answer}]

- question: {points: 5, required: false}
  rows:
    - [Enter, null, 0]
    - [click:2 click:2 Enter, null, 1]
    - [click:2 click:2 click:2 Enter, 2, 1]
    - [2 click:2 Enter, null, 1]
    - [2 2 Enter, 2, 0]
    - [2 Space Enter, 2, 0]
    - [2 Backspace Enter, null, 1]
    - [3 9 x Enter, 3, 0]
    - [9 Enter, {asks: Please answer}]

- question: {type: choice, options: [A, B, C, D, E]}
  rows:
    - [2 4 Enter, D, 1]
    - [Up Enter, A, 0]
    - [Down Down Down Up Enter, B, 3]
    - [pad:2 pad:down pad:enter, C, 1]
    - [Enter, {asks: Please answer}]

- question: {type: choice, options: [A, B], required: false}
  rows:
    - [click:B click:B Enter, null, 1]
    - [click:B click:A Enter, A, 1]
    - [Left Enter, A, 0]
    - [Right Enter, B, 0]

- question: {type: choice, options: [a, b, c, d, e, f, g, h, i, j, k, l]}
  rows:
    - [1 2 Enter, l, 0]
    - [1 pause 2 Enter, b, 1]
    - [1 3 Enter, c, 1]

- question: {type: choice, options: {first: Left, second: Right, tie: Alike}}
  tie: true
  rows:
    - [1 Enter, first, 0]
    - [2 Enter, second, 0]
    - [0 Enter, tie, 0]
    - [1 0 Enter, tie, 1]
    - [à@Digit0 Enter, tie, 0]
    - [3 Enter, {asks: Please answer}]
    - [Left Enter, first, 0]
    - [Right Enter, second, 0]
    - [Down Enter, tie, 0]
    - [1 Right Enter, tie, 1]
    - [0 Backspace Enter, {asks: Please answer}]
    - [click:Alike Enter, tie, 0]

- question: {type: slider, max: 10, step: 0.5}
  rows:
    - [7 . 5 Enter, 7.5, 0]
    - [7 . 3 Enter, 7.5, 0]
    - ["7 , 2 Enter", 7, 0]
    - [7 . 2 5 Enter, 7.5, 0]
    - [7 pause . 5 Enter, 7.5, 0]
    - [. 5 Enter, 0.5, 0]
    - [٧@Digit7 ٫@NumpadDecimal ٥@Digit5 Enter, 7.5, 0]
    - [7 pause 3 Enter, 3, 1]
    - [1 Backspace 0 Enter, 0, 1]
    - [1 click:4 0 Enter, 0, 2]
    - [1 2 Enter, {asks: The highest possible answer is 10.}]
    - [1 2 Enter 2 Enter, 2, 0]
    - ["- 2 Enter", {asks: The lowest possible answer is 0.}]
    - [pad:1 pad:enter, {asks: Please answer}]
    - [pad:right pad:up pad:enter, 6, 1]

- question: {type: slider, min: -100, max: 100, required: false}
  rows:
    - ["-@Digit6 Shift 2@Digit2 Enter", -2, 0]
    - [1 5 0 Enter, {asks: The highest possible answer is 100.}]
    - [click:40 Backspace Enter, null, 1]

- question: {type: slider, min: 500, max: 5000, step: 100}
  rows:
    - [1 5 4 9 Enter, 1500, 0]
    - [click:900 7 Enter, {asks: The lowest possible answer is 500.}]
    - ["1 , 5 0 0 Enter", {asks: two ways}]

# The stride of Up and Down is a tenth of the steps, and a half is rounded up.
- question: {type: slider, max: 25}
  rows:
    - [0 Up Enter, 3, 1]
    - [2 4 Up Enter, 25, 1]
    - [Left Enter, 12, 0]
    - [Right Down Enter, 10, 1]
- question: {type: slider, max: 45}
  rows:
    - [0 Up Enter, 5, 1]
- question: {type: slider, max: 4}
  rows:
    - [0 Up Enter, 1, 1]

- question: {type: number}
  rows:
    - [1 5 0 0 Enter, 1500]
    - ["1 , 5 Enter", 1.5]
    - ["1 , 5 0 0 Enter", {asks: "Type 1500 or 1,5 to"}]
    - [1 2 . 0 0 0 Enter, {asks: Type 12000 or 12 to}]
    - [1 0 0 . 0 0 0 Enter, {asks: Type 100000 or 100 to}]
    - [1 . 2 3 4 Enter, {asks: Type 1234 or 1.2340 to}]
    - [1 . 2 3 4 Enter 0 Enter, 1.234]
    - [0 . 1 2 5 Enter, 0.125]
    - [1 2 3 4 . 5 6 7 Enter, 1234.567]
    - ["1 , 5 0 0 . 5 Enter", {asks: Please give a number.}]
    - [1 Space 5 Enter, {asks: Please give a number.}]
    - [5 k Enter, {asks: Please give a number.}]
    - [1 e 3 Enter, {asks: Please give a number.}]
    - [5 0 %@Digit5 Enter, {asks: Please give a number.}]
    - [1 /@Digit7 2 Enter, {asks: Please give a number.}]
    - [1 Backspace 5 Enter, 5]
    - [1 pause 5 Enter, 15]
    - [2 5 Left Enter, 25]
    - [٢@Digit2 ٥@Digit5 Enter, 25]
    - [۲@Digit2 ٫@NumpadDecimal ۵@Digit5 Enter, 2.5]
    - [२@Digit2 ५@Digit5 Enter, 25]
    - [２@Digit2 ５@Digit5 Enter, 25]
    - [−@NumpadSubtract 2 Enter, -2]
    - ["-@Digit6 Shift 2@Digit2 Enter", -2]
    - ["-@Digit6 &@Digit1 Enter", 61]
    - [é@Digit2 -@Digit6 Enter, 26]
    - [End@Numpad1 ArrowDown@Numpad2 Enter, 12]
    - [1 . 2 3 4 0 Up Enter, 2.234]

- question: {type: number, min: 18, max: 99, whole: true}
  rows:
    - ["-@Digit6 Shift 2@Digit2 Enter", 62]
    - [7 Enter, {asks: The lowest possible answer is 18.}]
    - ["2 0 , 5 Enter", {asks: whole}]
    - [pad:up pad:right pad:1 pad:up pad:enter, 29]

- question: {type: text, max_length: 6}
  rows:
    - [a Enter Enter b Tab Enter, "a\n\nb"]
    - [a Shift+Enter b Tab Enter, "a\nb"]
    - [a Enter Backspace b Tab Enter, ab]
    - [a Enter b pad:enter, "a\nb"]
    - [a Enter, {asks: ""}]
    - [Enter, null]
    - [a b c d e f g, {asks: It holds 6 characters.}]
    - [a b c d e f g Tab Enter, abcdef]
    - [é@Digit2 -@Digit6 Tab Enter, é-]

- question: {type: rank, options: [A, B, C]}
  rows:
    - [3 1 2 Enter, [C, A, B], 0]
    - [1 Backspace 2 3 1 Enter, [B, C, A], 1]
    - [1 2 1 3 click:A Enter, [B, C, A], 1]
    - ["\"@Digit3 &@Digit1 é@Digit2 Enter", [C, A, B], 0]
    - [3 Space 1 2 Enter, [C, A, B], 0]
    - [Down Down Enter Enter Enter Enter, [B, C, A], 0]
    - [pad:down pad:enter pad:1 pad:enter pad:enter pad:enter pad:enter, [B, C, A], 1]
    - [3 Enter, {asks: a place}]

- question: {type: choice, several: true, options: [PC, Console, Headset]}
  rows:
    - [3 1 Enter, [PC, Headset], 0]
    - [1 2 1 Enter, [Console], 1]
    - [1 2 Backspace Enter, [PC], 1]
    - [click:PC click:Headset click:PC Enter, [Headset], 1]
    - [Down Space Down Down Space Enter, [PC, Headset], 0]
    - [Down Space Down Space Space Enter, [PC], 1]
    - [Down Enter Down Enter Enter, [PC, Console], 0]
    - [1 Space Enter, [PC], 0]
    - [pad:down pad:1 pad:down pad:enter pad:enter, [PC, Console], 0]
    - [1 1 Enter, {asks: Please answer}]

- question: {type: choice, several: true, required: false, options: [a, b, c, d, e, f, g, h, i, j, k, l]}
  rows:
    - [1 2 Enter, null, 0]
    - [click:l click:b Enter, [b, l], 0]
