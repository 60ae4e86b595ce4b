import "./ha/wait-for-frontend";
import "./cards/building-card/building-card";
import "./cards/room-card/room-card";
import "./strategy/strategy";
