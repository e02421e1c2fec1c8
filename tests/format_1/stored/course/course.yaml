title: A synthetic course
timezone: Europe/Berlin
late: {grace_minutes: 10, percent_per_day: 10, cutoff_days: 3}
assignments:
  week1:
    title: Ranges and lengths
    exercises: [ranges, lengths]
    due: 2026-03-20 23:59
