// Point clouds whose heights are known.

export interface CloudPoint {
  x: number;
  y: number;
  z: number;
  /** 2 is ground, and 6 a building. */
  pointClass: number;
}

/** 32 x 32 points from a corner, each up to 30 cm off a grid of 1 m. */
export function scattered(
  west: number,
  south: number,
  pointAt: (x: number, y: number) => Pick<CloudPoint, "z" | "pointClass">,
): CloudPoint[] {
  return Array.from({ length: 32 * 32 }, (_, k) => {
    const x = west + (k % 32) + ((k * 37) % 31) / 100;
    const y = south + Math.floor(k / 32) + ((k * 53) % 29) / 100;
    return { x, y, ...pointAt(x, y) };
  });
}

/** LAS 1.2 with points of format 0, in millimetres and with no CRS. */
export function lasFile(points: readonly CloudPoint[]): Buffer {
  const [headerBytes, pointBytes, scale] = [227, 20, 0.001];
  const file = Buffer.alloc(headerBytes + pointBytes * points.length);
  file.write("LASF");
  file.set([1, 2], 24);
  file.writeUInt16LE(headerBytes, 94);
  file.writeUInt32LE(headerBytes, 96);
  file.writeUInt16LE(pointBytes, 105);
  file.writeUInt32LE(points.length, 107);
  (["x", "y", "z"] as const).forEach((axis, a) => {
    const values = points.map((point) => point[axis]);
    file.writeDoubleLE(scale, 131 + 8 * a);
    file.writeDoubleLE(Math.max(...values), 179 + 16 * a);
    file.writeDoubleLE(Math.min(...values), 187 + 16 * a);
    values.forEach((value, k) => {
      file.writeInt32LE(Math.round(value / scale), headerBytes + pointBytes * k + 4 * a);
    });
  });
  const onlyReturn = 0b001_001;
  points.forEach(({ pointClass }, k) => {
    file.set([onlyReturn, pointClass], headerBytes + pointBytes * k + 14);
  });
  return file;
}
