# A driven, damped oscillator, x'' + 2 damping x' + x = cos(frequency t), stepped from rest.
# It reads "name = value" lines, and writes its largest late excursion to result.json.
$2 == "=" { input[$1] = $3 }
END {
  step = input["step"]
  for (t = 0; t < input["duration"]; t += step) {
    speed += step * (cos(input["frequency"] * t) - 2 * input["damping"] * speed - x)
    x += step * speed
    if (t > input["duration"] * 0.8 && x > amplitude) amplitude = x
  }
  printf "{\"amplitude\": %.9g}\n", amplitude > "result.json"
}
