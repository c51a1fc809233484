- id: sum
  label: A
  name: Closing Balance
  color: red
  rgb: "#e53935"
- id: bunting
  label: B
  name: Bunting
  color: orange
  rgb: "#fb8c00"
- id: seating
  label: C
  name: Seating Plan
  color: yellow
  rgb: "#fdd835"
- id: printers
  label: D
  name: Print Run
  color: green
  rgb: "#43a047"
- id: bridges
  label: E
  name: Low Bridges
  color: blue
  rgb: "#1e88e5"
- id: arch
  label: F
  name: Balloon Arch
  color: purple
  rgb: "#8e24aa"
