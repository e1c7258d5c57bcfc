import "ol/ol.css";
import "./style.css";

import { App } from "./app";

const app = new App();
app.start([]);
