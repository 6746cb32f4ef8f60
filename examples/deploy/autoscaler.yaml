apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: arena
spec:
  fleetName: arena
  policy:
    type: Buffer
    buffer:
      # Ready servers: enough for the matches that start while more are being made.
      bufferSize: 5
      minReplicas: 5
      maxReplicas: 100
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 5
