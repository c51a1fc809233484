name: Seating Plan
source: Juryroom demo contest
validation: custom
