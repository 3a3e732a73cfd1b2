apiVersion: v2
name: playvane
description: Tells a game when a player's taste has changed
type: application
version: 0.1.0
kubeVersion: ">=1.27.0-0"
