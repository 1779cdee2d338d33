import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Reads one file with the user's Bio-Formats, and hands its planes to Parfocal. It calls Bio-Formats by reflection,
 * so that it is built without it.
 *
 * <p>Its argument is the file's name in percent-encoding. It answers with blocks, each after a line "parfocal data N"
 * or "parfocal error N" that counts its bytes. The first four are the name of the format, the OME-XML, the files that
 * are used, and a line of numbers for each series. Each further one answers a request, which is a line "series z c t
 * x y width height". It ends when its input does.
 */
public final class PlaneServer {
    private final OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
    private Class<?> readerType;
    private Object reader;

    private PlaneServer() {}

    public static void main(String[] arguments) throws IOException {
        // Whatever a library prints must not get between the blocks.
        System.setOut(System.err);
        PlaneServer server = new PlaneServer();
        try {
            server.open(URLDecoder.decode(arguments[0], "UTF-8"));
            ignoreInterrupts();
            server.serve();
        } catch (ReflectiveOperationException | LinkageError failure) {
            server.fail(failure);
        } finally {
            // Parfocal removes this folder too, unless it was killed.
            remove(new File(System.getProperty("java.io.tmpdir")));
        }
        System.exit(0);
    }

    private void open(String path) throws ReflectiveOperationException, IOException {
        Class.forName("loci.common.DebugTools").getMethod("enableLogging", String.class).invoke(null, "OFF");
        readerType = Class.forName("loci.formats.IFormatReader");
        Object whole = Class.forName("loci.formats.ImageReader").getConstructor().newInstance();
        reader = Class.forName("loci.formats.ChannelSeparator").getConstructor(readerType).newInstance(whole);
        Object metadata = Class.forName("loci.formats.MetadataTools").getMethod("createOMEXMLMetadata").invoke(null);
        readerType.getMethod("setMetadataStore", Class.forName("loci.formats.meta.MetadataStore")).invoke(reader, metadata);
        readerType.getMethod("setFlattenedResolutions", boolean.class).invoke(reader, false);
        readerType.getMethod("setId", String.class).invoke(reader, path);

        StringBuilder table = new StringBuilder();
        for (int series = 0; series < (Integer) call("getSeriesCount"); ++series) {
            call("setSeries", series);
            for (String name : new String[] {"getSizeT", "getSizeC", "getSizeZ", "getSizeY", "getSizeX", "getPixelType",
                     "getOptimalTileHeight", "getOptimalTileWidth"}) {
                table.append(call(name)).append(' ');
            }
            table.append(readerType.getMethod("getRGBChannelCount").invoke(whole));
            table.append((Boolean) call("isLittleEndian") ? " 1" : " 0");
            table.append((Boolean) call("isThumbnailSeries") ? " 1\n" : " 0\n");
        }
        send("data", (String) call("getFormat"));
        send("data", (String) metadata.getClass().getMethod("dumpXML").invoke(metadata));
        send("data", String.join("\0", (String[]) call("getUsedFiles")));
        send("data", table.toString());
    }

    private void serve() throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            Object[] asked = Arrays.stream(line.split(" ")).map(Integer::valueOf).toArray();
            try {
                call("setSeries", asked[0]);
                Object plane = call("getIndex", asked[1], asked[2], asked[3]);
                send("data", (byte[]) call("openBytes", plane, asked[4], asked[5], asked[6], asked[7]));
            } catch (ReflectiveOperationException failure) {
                fail(failure);
            }
        }
    }

    /** Calls a method of the reader whose arguments are all of the type int. */
    private Object call(String name, Object... numbers) throws ReflectiveOperationException {
        Class<?>[] types = new Class<?>[numbers.length];
        Arrays.fill(types, int.class);
        return readerType.getMethod(name, types).invoke(reader, numbers);
    }

    private void fail(Throwable failure) throws IOException {
        send("error", String.valueOf(failure instanceof InvocationTargetException ? failure.getCause() : failure));
    }

    private void send(String kind, String text) throws IOException {
        send(kind, text.getBytes(StandardCharsets.UTF_8));
    }

    private void send(String kind, byte[] bytes) throws IOException {
        out.write(("parfocal " + kind + " " + bytes.length + "\n").getBytes(StandardCharsets.UTF_8));
        out.write(bytes);
        out.flush();
    }

    /** Ctrl+C reaches this process too. It must go on answering until Parfocal has stopped in good order. */
    private static void ignoreInterrupts() throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        signal.getMethod("handle", signal, handler)
            .invoke(null, signal.getConstructor(String.class).newInstance("INT"), handler.getField("SIG_IGN").get(null));
    }

    /** Removes a folder only if it is the one that holds this class. */
    private static void remove(File folder) throws IOException {
        if (!new File(folder, "PlaneServer.class").exists()) {
            return;
        }
        // Some codecs unpack their libraries into folders of their own.
        try (Stream<Path> paths = Files.walk(folder.toPath())) {
            paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        }
    }
}
