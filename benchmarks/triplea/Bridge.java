import games.strategy.engine.data.GameData;
import games.strategy.engine.data.GameParser;
import games.strategy.engine.data.GameStep;
import games.strategy.engine.data.PlayerID;
import games.strategy.engine.data.Resource;
import games.strategy.engine.data.Territory;
import games.strategy.engine.data.Unit;
import games.strategy.engine.data.changefactory.ChangeFactory;
import games.strategy.engine.framework.ServerGame;
import games.strategy.engine.random.IRandomSource;
import games.strategy.net.HeadlessServerMessenger;
import games.strategy.net.Messengers;
import games.strategy.sound.HeadlessSoundChannel;
import games.strategy.triplea.Properties;
import games.strategy.triplea.TripleAUnit;
import games.strategy.triplea.attachments.TerritoryAttachment;
import games.strategy.triplea.settings.ClientSetting;
import games.strategy.triplea.ui.display.HeadlessDisplay;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

/**
 * Has a TripleA AI play one power's turn at a time, from the position that it is sent.
 *
 * <p>It speaks the lines of protocol.py on stdin and stdout. The lobby, the update check and the
 * map download are never started.
 */
public class Bridge {
  private static final PrintStream OUT = System.out;
  private static final List<String> OFF = List.of("Tech Development", "National Objectives");

  private final GameData data;
  private final ServerGame game;

  public static void main(String[] arguments) throws Exception {
    System.setOut(System.err);
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> fail(error));
    // Turns have a thread of their own, so that the end of input is seen during one.
    Executor turns = Executors.newSingleThreadExecutor();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    List<String[]> position = new ArrayList<>();
    for (String line; (line = in.readLine()) != null; ) {
      String[] fields = line.split("\t");
      if (fields[0].equals("GO")) {
        List<String[]> sent = position;
        turns.execute(() -> answer(arguments[0], sent, fields));
        position = new ArrayList<>();
      } else {
        position.add(fields);
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static void answer(String map, List<String[]> position, String[] go) {
    try {
      quieten();
      Bridge bridge = new Bridge(map, go[3], Long.parseLong(go[4]));
      bridge.load(position);
      bridge.play(Integer.parseInt(go[1]), bridge.player(go[2]));
    } catch (Throwable error) {
      fail(error);
    }
  }

  private static void fail(Throwable error) {
    while (error.getCause() != null) {
      error = error.getCause();
    }
    System.err.println("error: " + error);
    Runtime.getRuntime().halt(1);
  }

  /** By default the AI logs its plans, and sleeps for 400 ms after each move. */
  private static void quieten() throws Exception {
    ClientSetting.AI_PAUSE_DURATION.save("0");
    Class<?> logs = Class.forName("games.strategy.triplea.ai.proAI.logging.ProLogSettings");
    Method load = logs.getDeclaredMethod("loadSettings");
    load.setAccessible(true);
    logs.getField("EnableAILogging").set(load.invoke(null), false);
  }

  private Bridge(String map, String ai, long seed) throws Exception {
    try (InputStream in = new FileInputStream(map)) {
      data = new GameParser(map).parse(in, new AtomicReference<>(), false);
    }
    // These shadow GameProperties.set().
    for (var property : data.getProperties().getEditableProperties()) {
      if (OFF.contains(property.getName())) {
        property.setValue(false);
      }
    }
    if (Properties.getTechDevelopment(data) || Properties.getNationalObjectives(data)) {
      throw new IllegalStateException("this map cannot turn research and objectives off");
    }
    Map<String, String> types = new HashMap<>();
    for (PlayerID player : players()) {
      types.put(player.getName(), ai + " (AI)");
    }
    var bots = data.getGameLoader().createPlayers(types);
    var messengers = new Messengers(new HeadlessServerMessenger());
    game = new ServerGame(data, bots, new HashMap<>(), messengers) {
      @Override
      public void saveGame(File file) {} // no autosaves
    };
    game.setRandomSource(dice(new Random(seed)));
    game.addDisplay(new HeadlessDisplay());
    game.addSoundChannel(new HeadlessSoundChannel());
    step(); // sets original owners and two-hit battleships, so it comes before load()
  }

  private static IRandomSource dice(Random random) {
    return new IRandomSource() {
      public int getRandom(int faces, String reason) {
        return random.nextInt(faces);
      }

      public int[] getRandom(int faces, int count, String reason) {
        return random.ints(count, 0, faces).toArray();
      }
    };
  }

  private void load(List<String[]> position) {
    for (Territory territory : data.getMap()) {
      List<Unit> present = new ArrayList<>(territory.getUnits().getUnits());
      data.performChange(ChangeFactory.removeUnits(territory, present));
    }
    Resource money = data.getResourceList().getResource("PUs");
    List<TripleAUnit> units = new ArrayList<>();
    for (String[] line : position) {
      data.performChange(switch (line[0]) {
        case "T" -> ChangeFactory.changeOwner(territory(line[1]), player(line[2]));
        case "U" -> ChangeFactory.addUnits(territory(line[1]), List.of(onBoard(line, units)));
        case "P" -> ChangeFactory.changeResourcesChange(
            player(line[1]), money, Integer.parseInt(line[2]) - cash(player(line[1])));
        case "H" -> ChangeFactory.addUnits(player(line[1]), List.of(unit(line[1], line[2])));
        default -> throw new IllegalArgumentException(line[0]);
      });
    }
  }

  private Unit onBoard(String[] line, List<TripleAUnit> earlier) {
    TripleAUnit unit = (TripleAUnit) unit(line[2], line[3]);
    unit.setUnitDamage(Integer.parseInt(line[4]));
    int ship = Integer.parseInt(line[5]);
    if (ship >= 0) {
      unit.setTransportedBy(earlier.get(ship));
    }
    if (line[3].equals("factory")) {
      unit.setOriginalOwner(TerritoryAttachment.get(territory(line[1])).getOriginalOwner());
    }
    earlier.add(unit);
    return unit;
  }

  private void play(int round, PlayerID mover) throws Exception {
    long started = cpuMilliseconds();
    data.getSequence().setRoundAndStep(round, "Research Technology", mover);
    while (!endsTurn(data.getSequence().getStep(), mover)) {
      step();
    }
    for (PlayerID player : players()) {
      send("P", player.getName(), cash(player));
    }
    step(); // income
    long spent = cpuMilliseconds() - started;
    sendPieces();
    send("END", spent, cash(mover));
    OUT.flush();
  }

  private static boolean endsTurn(GameStep step, PlayerID mover) {
    return step.getName().endsWith("EndTurn") && step.getPlayerId().equals(mover);
  }

  private void sendPieces() {
    List<Unit> all = new ArrayList<>();
    for (Territory territory : data.getMap()) {
      all.addAll(territory.getUnits().getUnits());
    }
    for (Territory territory : data.getMap()) {
      if (!territory.isWater()) {
        send("T", territory.getName(), territory.getOwner().getName());
      }
      for (Unit each : territory.getUnits().getUnits()) {
        TripleAUnit unit = (TripleAUnit) each;
        send("U", territory.getName(), unit.getOwner().getName(), unit.getType().getName(),
            unit.getUnitDamage(), all.indexOf(unit.getTransportedBy()));
      }
    }
    for (PlayerID player : players()) {
      for (Unit unit : player.getUnits().getUnits()) {
        send("H", player.getName(), unit.getType().getName());
      }
    }
  }

  private static void send(Object... fields) {
    OUT.println(Arrays.stream(fields).map(String::valueOf).collect(Collectors.joining("\t")));
  }

  private void step() throws Exception {
    Method runStep = ServerGame.class.getDeclaredMethod("runStep", boolean.class);
    runStep.setAccessible(true);
    runStep.invoke(game, false);
  }

  private List<PlayerID> players() {
    return new ArrayList<>(data.getPlayerList().getPlayers());
  }

  private PlayerID player(String name) {
    return name.equals("Neutral") ? PlayerID.NULL_PLAYERID : data.getPlayerList().getPlayerId(name);
  }

  private Territory territory(String name) {
    return data.getMap().getTerritory(name);
  }

  private Unit unit(String owner, String type) {
    return data.getUnitTypeList().getUnitType(type).create(player(owner));
  }

  private static int cash(PlayerID player) {
    return player.getResources().getQuantity("PUs");
  }

  private static long cpuMilliseconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
  }
}
