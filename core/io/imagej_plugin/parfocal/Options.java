package parfocal;

import static parfocal.ImageJ.call;

import java.awt.Checkbox;
import java.awt.Choice;
import java.awt.TextField;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes a run's options from a macro or a dialog. Their keys are the program's flags, with underscores. */
final class Options {
    private static final Pattern OPTION = Pattern.compile("([\\w-]+)(?:=(?:\\[(.*?)\\](?=\\s|$)|(\\S*)))?");
    private static final String MODEL = "Model it from the optics";
    private static final String FILE = "A file, or a saved microscope...";

    private Options() {}

    /** An option without a value has the value "true". */
    static Map<String, String> parse(String text) {
        Map<String, String> options = new LinkedHashMap<>();
        for (Matcher found = OPTION.matcher(text); found.find();) {
            options.put(found.group(1),
                found.group(2) != null ? found.group(2) : found.group(3) != null ? found.group(3) : "true");
        }
        return options;
    }

    /**
     * Asks for the settings that the program declares, and records the answers for a macro. Gives null if the user
     * cancels. The dialog always starts from the defaults, so that nothing typed for one image reaches another.
     */
    static Map<String, String> ask(List<String> declarations, Object image) throws Exception {
        Object dialog = call("ij.gui.GenericDialog", "new", "Deconvolve with Parfocal");
        List<String> psfs = new ArrayList<>(Arrays.asList(MODEL, FILE));
        psfs.addAll(Arrays.asList((String[]) call("ij.WindowManager", "getImageTitles")));
        psfs.remove((String) call(image, "getTitle"));
        Supplier<String> psf = addChoice(dialog, "PSF", psfs, psfs, MODEL);

        Map<String, Supplier<String>> fields = new LinkedHashMap<>();
        for (String group : new String[] {"optics", "basic"}) {
            call(dialog, "addMessage",
                group.equals("optics") ? "Optics for the model. Leave at \"auto\" what the image states itself." : "Settings");
            for (String line : declarations) {
                String[] declared = line.split("\t", -1);
                if (declared.length == 6 && declared[1].equals(group)) {
                    fields.put(declared[0], addField(dialog, declared[2], declared[3], declared[4], declared[5]));
                }
            }
        }
        call(dialog, "showDialog");
        if ((Boolean) call(dialog, "wasCanceled")) {
            return null;
        }

        Map<String, String> options = new LinkedHashMap<>();
        if (psf.get().equals(FILE)) {
            File file = Program.askForFile("Choose the PSF or the saved microscope");
            if (file == null) {
                return null;
            }
            options.put(file.getName().endsWith(".microscope.tif") ? "microscope" : "psf", file.getPath());
        } else if (!psf.get().isEmpty()) {
            options.put("psf", psf.get());
        }
        fields.forEach((key, field) -> options.put(key, field.get()));
        options.values().removeIf(String::isEmpty);
        // A recorded command with no option at all would show this dialog again.
        options.putIfAbsent("iterations", "auto");
        for (Map.Entry<String, String> option : options.entrySet()) {
            call("ij.plugin.frame.Recorder", "recordOption", option.getKey(), option.getValue());
        }
        return options;
    }

    /** Each field gives its value, or empty text while it stands at the usual one. */
    private static Supplier<String> addField(Object dialog, String label, String usual, String choices, String labels)
        throws Exception {
        if (choices.equals("flag")) {
            call(dialog, "addCheckbox", label, false);
            Checkbox box = (Checkbox) last(call(dialog, "getCheckboxes"));
            return () -> box.getState() ? "true" : "";
        }
        if (choices.isEmpty()) {
            call(dialog, "addStringField", label, usual, 14);
            TextField field = (TextField) last(call(dialog, "getStringFields"));
            return () -> field.getText().trim().equals(usual) ? "" : field.getText().trim();
        }
        List<String> values = Arrays.asList(choices.split("\\|"));
        List<String> shown = Arrays.asList(labels.split("\\|"));
        return addChoice(dialog, label, values, shown, usual);
    }

    private static Supplier<String> addChoice(
        Object dialog, String label, List<String> values, List<String> shown, String usual) throws Exception {
        int start = values.indexOf(usual);
        call(dialog, "addChoice", label, shown.toArray(new String[0]), shown.get(start));
        Choice choice = (Choice) last(call(dialog, "getChoices"));
        return () -> choice.getSelectedIndex() == start ? "" : values.get(choice.getSelectedIndex());
    }

    private static Object last(Object list) {
        return ((List<?>) list).get(((List<?>) list).size() - 1);
    }
}
