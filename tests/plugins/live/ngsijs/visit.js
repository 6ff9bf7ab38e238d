// Queries, patches and is notified through ngsijs, and prints what it has seen as JSON.
import {once} from "node:events";
import {createServer} from "node:http";
import {argv} from "node:process";
import {json} from "node:stream/consumers";
import NGSI from "ngsijs";

const broker = new NGSI.Connection(argv[2]).ld;
const receiver = createServer(async (request, response) => {
    const notification = await json(request);
    response.writeHead(204).end();
    receiver.emit("notification", notification);
}).listen(0, "127.0.0.1");
await once(receiver, "listening");

const found = await broker.queryEntities({type: "Gain", q: "k>1", count: true});
const gain = found.results[0];
const {subscription} = await broker.createSubscription({
    type: "Subscription",
    entities: [{type: "Gain"}],
    watchedAttributes: ["out"],
    notification: {format: "keyValues", endpoint: {uri: `http://127.0.0.1:${receiver.address().port}/`}},
});
const notified = once(receiver, "notification");
await broker.updateEntityAttributes({k: {type: "Property", value: 10}}, {id: gain.id});
const [notification] = await notified;
const {entity} = await broker.getEntity({id: gain.id, keyValues: true});
const listed = await broker.listSubscriptions();
await broker.deleteSubscription(subscription.id);
const missing = await broker.getEntity("urn:ngsi-ld:Gain:none").catch(error => error.name);

console.log(JSON.stringify({count: found.count, gain, notification, entity, listed: listed.results, missing}));
receiver.closeAllConnections();
receiver.close();
