// Written by `aid export`, which replaces any change. Save a copy to make it your own.
//
// Tags what the analog pins read, and prints to the serial monitor at 115200 baud.
#include <model.h>

static model_state state;

// Put your sensor here. It must give the inputs in the order and the units of the training data.
#if USES_STREAM
static void read_sensor(model_value *sample) {
  for (size_t input = 0; input < MODEL_CHANNELS; input++) {
    sample[input] = analogRead(A0);
  }
}
#else
static void read_sensor(float *features) {
  for (size_t input = 0; input < MODEL_FEATURES; input++) {
    features[input] = analogRead(A0);
  }
}
#endif

void setup() {
  Serial.begin(115200);
#if USES_SELF_TEST
  Serial.println(model_self_test(&state) ? F("self-test passed") : F("self-test FAILED"));
#endif
}

#if USES_STREAM
// Where the training data had no clock, put its rate in place of the 100.
static const unsigned long period = 1e6 / (MODEL_RATE > 0 ? MODEL_RATE : 100);

void loop() {
  // The push that ends a window is slow. If it takes longer than a period, read the sensor in an
  // interrupt or from its FIFO, and push from a queue.
  static unsigned long latest = micros();
  if (micros() - latest < period) {
    return;
  }
  latest += period;

  model_value sample[MODEL_CHANNELS];
  read_sensor(sample);
  if (model_push(&state, sample) != MODEL_TAGGED) {
    return;
  }
  if (state.fault != MODEL_FAULT_NONE) {
    Serial.print(F("sensor fault: "));
    Serial.println(model_input_name(state.fault_channel));
  }
  for (size_t label = 0; label < MODEL_LABELS; label++) {
    if (state.states[label] == MODEL_TURNED_ON || state.states[label] == MODEL_TURNED_OFF) {
      Serial.print(model_label_name(label));
      Serial.println(state.states[label] == MODEL_TURNED_ON ? F(" on") : F(" off"));
    }
  }
}
#else
void loop() {
  float features[MODEL_FEATURES];
  read_sensor(features);
  if (model_predict(&state, features) == MODEL_TAGGED) {
    Serial.print(F("tags:"));
    for (size_t label = 0; label < MODEL_LABELS; label++) {
      if (state.tags[label]) {
        Serial.print(' ');
        Serial.print(model_label_name(label));
      }
    }
    Serial.println();
  }
  delay(1000);
}
#endif
