// The tests' workers and commands live for seconds, which is too short to earn back what V8's last compiler costs.
require('node:v8').setFlagsFromString('--no-turbofan');
