// The mock nodes. Their product IDs are real, so the driver applies its device database to them.
import { CommandClasses } from "@zwave-js/core";
import { ccCaps } from "@zwave-js/testing";

const ACCESS_CONTROL = 6;
const HOME_SECURITY = 7;

const createSensorCC = (sensors) =>
  ccCaps({
    ccId: CommandClasses["Multilevel Sensor"],
    version: 11,
    sensors: Object.fromEntries(Object.values(sensors).map(({ type, scale }) => [type, { supportedScales: [scale] }])),
    getValue: (sensorType) => Object.values(sensors).find(({ type }) => type === sensorType).value,
  });

const createNotificationCC = (notificationTypesAndEvents) =>
  ccCaps({ ccId: CommandClasses.Notification, version: 8, notificationTypesAndEvents });

const createConfigurationCC = (parameters) => ccCaps({ ccId: CommandClasses.Configuration, version: 1, parameters });

function createNode([manufacturerId, productType, productId], sensors, ...others) {
  const commandClasses = [CommandClasses.Version, CommandClasses["Manufacturer Specific"], ...others];
  if (Object.keys(sensors).length) commandClasses.push(createSensorCC(sensors));
  return { sensors, capabilities: { manufacturerId, productType, productId, commandClasses } };
}

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

export const NODES = {
  // McoHome A8-9, set to report CO₂ only every half hour (parameter 13).
  2: createNode(
    [0x015f, 0xa803, 0x135a],
    {
      co2: { type: 17, scale: 0, value: 640 },
      pm25: { type: 35, scale: 1, value: 9 },
      voc: { type: 39, scale: 1, value: 0.21 },
      temperature: { type: 1, scale: 0, value: 22.5 },
      humidity: { type: 5, scale: 0, value: 48 },
      illuminance: { type: 3, scale: 1, value: 280 },
      noise: { type: 30, scale: 0, value: 41 },
    },
    createNotificationCC({ [HOME_SECURITY]: [8] }),
    createConfigurationCC([
      ...[...range(1, 5), 7, 8, 9, 47, ...range(50, 60)].map((number) => ({ "#": number, valueSize: 1, defaultValue: 0 })),
      { "#": 6, valueSize: 2, defaultValue: 0 },
      ...range(10, 18).map((number) => ({ "#": number, valueSize: 2, defaultValue: number === 13 ? 1800 : 180 })),
    ]),
  ),
  // Zooz ZSE40 4-in-1: °F, and light as a percentage.
  3: createNode(
    [0x027a, 0x2021, 0x2101],
    {
      temperature: { type: 1, scale: 1, value: 68 },
      humidity: { type: 5, scale: 0, value: 52 },
      illuminance: { type: 3, scale: 0, value: 35 },
    },
    createNotificationCC({ [HOME_SECURITY]: [3, 8] }),
  ),
  // Fibaro FGDW-002 window contact.
  4: createNode([0x010f, 0x0702, 0x1000], {}, createNotificationCC({ [ACCESS_CONTROL]: [22, 23] })),
  // Eurotronic air quality sensor, whose CO₂ is an estimate from VOC.
  5: createNode([0x0148, 0x0005, 0x0001], {
    co2: { type: 17, scale: 0, value: 900 },
    voc: { type: 39, scale: 1, value: 0.05 },
    dew_point: { type: 11, scale: 0, value: 9 },
  }),
};
