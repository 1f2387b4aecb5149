id: hello
name: Hello
description: A first run that needs no network, browser or key.

config:
  name: world # pawl run hello --set name=Ada

steps:
  - id: machine
    exec: [uname, -s]
    readOnly: true # it changes nothing, so it may run again after a crash

  - id: greetings
    each: [Hello, Hola, Ciao]
    as: word
    steps:
      - exec: [echo, "{{ word }}, {{ config.name }}!"]
        readOnly: true

result:
  system: "{{ steps.machine.stdout.trim() }}"
  greetings: "{{ steps.greetings.map(greeting, greeting.stdout.trim()) }}"
