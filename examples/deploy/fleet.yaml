apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  # It has no `replicas`: the autoscaler sets them.
  scheduling: Packed
  template:
    spec:
      ports:
        - name: default
          portPolicy: Dynamic
          protocol: UDP
          containerPort: 7777
      health:
        initialDelaySeconds: 5
        periodSeconds: 5
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9100"
        spec:
          securityContext:
            runAsNonRoot: true
          containers:
            - name: arena
              image: arena:1
              # To save a match at SIGTERM, mount a volume and add --save, with a file for each pod.
              args: [--serve, "0.0.0.0:7777", --metrics, "0.0.0.0:9100", --secret, /secret/secret]
              resources:
                # No limit on CPU: throttling would stall ticks.
                requests: { cpu: 50m, memory: 32Mi }
                limits: { memory: 256Mi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: secret, mountPath: /secret, readOnly: true }
          volumes:
            - name: secret
              secret: { secretName: arena }
