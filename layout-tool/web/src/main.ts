import "ol/ol.css";
import "./style.css";

import { App } from "./app";
import { EditMode } from "./edit/edit_mode";
import { GenerateMode } from "./inspect/generate_mode";
import { InspectMode } from "./inspect/inspect_mode";
import { Scenery } from "./inspect/scenery";
import { RunMode } from "./run/run_mode";

const app = new App();
const scenery = new Scenery(app);
app.start([
  new EditMode(app),
  new InspectMode(app, scenery),
  new RunMode(app, scenery),
  new GenerateMode(app),
]);
