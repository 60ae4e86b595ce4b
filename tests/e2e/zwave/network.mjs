// The real driver and server on a mock controller, on loopback: node network.mjs PORT CACHE_DIRECTORY
// It answers each JSON command on standard input with one line on standard output.
import { createInterface } from "node:readline";
import { once } from "node:events";
import { MultilevelSensorCCReport, NotificationCCReport } from "@zwave-js/cc";
import { ZwavejsServer } from "@zwave-js/server";
import { MockController, MockNode, createMockZWaveRequestFrame } from "@zwave-js/testing";
import * as testing from "zwave-js/Testing";
import { NODES } from "./nodes.mjs";

const CONTROLLER_ID = 1;
const [port, cacheDir] = process.argv.slice(2);

async function startDriver() {
  const started = await testing.createAndStartDriverWithMockPort({
    storage: { cacheDir },
    logConfig: { enabled: false },
    testingHooks: { loadConfiguration: true, skipFirmwareIdentification: true },
  });
  const { driver, mockPort, serial } = started;
  const controller = await MockController.create({ homeId: 0xc02a1201, ownNodeId: CONTROLLER_ID, mockPort, serial });
  controller.defineBehavior(...testing.createDefaultMockControllerBehaviors());
  for (const [id, { capabilities }] of Object.entries(NODES)) {
    const mock = await MockNode.create({ id: Number(id), controller, capabilities });
    mock.defineBehavior(...testing.createDefaultMockNodeBehaviors());
    controller.addNode(mock);
  }
  const ready = once(driver, "all nodes ready");
  started.continueStartup();
  await ready;
  // Home Assistant asks for these, and the driver would ask an online service.
  driver.controller.getAvailableFirmwareUpdates = async () => [];
  driver.controller.getAllAvailableFirmwareUpdates = async () => new Map();
  return { driver, mocks: controller.nodes };
}

async function startServer() {
  const quiet = { debug() {}, info() {}, warn: console.error, error: console.error };
  const options = { host: "127.0.0.1", port: Number(port), enableDNSServiceDiscovery: false, logger: quiet };
  const started = new ZwavejsServer(driver, options);
  await started.start(true);
  return started;
}

const { driver, mocks } = await startDriver();
let server = await startServer();

const send = (node, Report, fields) =>
  mocks
    .get(node)
    .sendToController(createMockZWaveRequestFrame(new Report({ nodeId: CONTROLLER_ID, ...fields }), { ackRequested: false }));

const COMMANDS = {
  async report({ node, ...values }) {
    for (const [name, value] of Object.entries(values)) {
      await send(node, MultilevelSensorCCReport, Object.assign(NODES[node].sensors[name], { value }));
    }
  },
  notify: ({ node, type, event }) =>
    send(node, NotificationCCReport, { notificationType: type, notificationEvent: event }),
  // A ping makes the driver detect the change.
  set_power({ node, on }) {
    mocks.get(node).autoAckControllerFrames = on;
    return driver.controller.nodes.get(node).ping();
  },
  get_parameter: ({ node, number }) => driver.controller.nodes.get(node).commandClasses.Configuration.get(number),
  async interview({ node }) {
    const ready = once(driver.controller.nodes.get(node), "ready");
    await driver.controller.nodes.get(node).refreshInfo();
    await ready;
  },
  stop_server: () => server.destroy(),
  async start_server() {
    server = await startServer();
  },
  count_clients: () => server.sockets.clients.length,
};

console.log(JSON.stringify("ready"));
for await (const line of createInterface({ input: process.stdin })) {
  const { command, ...fields } = JSON.parse(line);
  console.log(JSON.stringify((await COMMANDS[command](fields)) ?? null));
}
process.exit();
