# A self-assessment. Home Assistant awards no tier to custom integrations.
rules:
  # Bronze
  action-setup: done
  appropriate-polling:
    status: done
    comment: Rooms listen to their sources. Only the I²C chips are polled, each at its own rhythm.
  brands:
    status: done
    comment: The icon ships in brand/.
  common-modules: done
  config-flow-test-coverage: done
  config-flow: done
  dependency-transparency: done
  docs-actions: done
  docs-conditions: done
  docs-high-level-description: done
  docs-installation-instructions: done
  docs-removal-instructions: done
  docs-triggers: done
  entity-event-setup: done
  entity-unique-id: done
  has-entity-name: done
  runtime-data: done
  test-before-configure:
    status: done
    comment: An I²C bus is opened and its chips identified before it is added. Rooms connect to nothing.
  test-before-setup:
    status: exempt
    comment: A building connects to nothing. A missing bus or source raises a repair and the rest goes on.
  unique-config-entry: done

  # Silver
  action-exceptions: done
  config-entry-unloading: done
  docs-configuration-parameters: done
  docs-installation-parameters: done
  entity-unavailable: done
  integration-owner:
    status: todo
    comment: The repository has no public address yet, so codeowners is empty. See CONTRIBUTING.md.
  log-when-unavailable: done
  parallel-updates: done
  reauthentication-flow:
    status: exempt
    comment: Nothing needs credentials.
  test-coverage: done

  # Gold
  devices: done
  diagnostics: done
  discovery-update-info:
    status: exempt
    comment: There is no network address to update.
  discovery:
    status: exempt
    comment: Sources are other integrations' entities. Z-Wave air sensors without a room are offered by a repair.
  docs-data-update: done
  docs-examples: done
  docs-known-limitations: done
  docs-supported-devices: done
  docs-supported-functions: done
  docs-troubleshooting: done
  docs-use-cases: done
  dynamic-devices:
    status: exempt
    comment: Devices are the rooms and chips that the user adds, which appear without a reload.
  entity-category: done
  entity-device-class:
    status: done
    comment: Forecasts and estimates have none on purpose, so that they do not pass for measurements.
  entity-disabled-by-default: done
  entity-translations: done
  exception-translations: done
  icon-translations: done
  reconfiguration-flow: done
  repair-issues: done
  stale-devices:
    status: done
    comment: A device belongs to its subentry and goes with it.

  # Platinum
  async-dependency:
    status: exempt
    comment: The dependencies compute, or drive a Linux I²C device, which has no asynchronous interface. Both run in the executor.
  inject-websession:
    status: exempt
    comment: Unstuffy makes no web requests.
  strict-typing: done
