<?php
add_action('acf/init', function () {
    $field = fn($name, $type, $more = []) => ['key' => "field_gen_$name", 'name' => $name, 'label' => $name, 'type' => $type] + $more;
    $choices = ['choices' => ['s' => 'Small', 'm' => 'Medium']];
    acf_add_local_field_group([
        'key' => 'group_gen', 'title' => 'Details', 'show_in_rest' => true,
        'location' => [[['param' => 'post_type', 'operator' => '==', 'value' => 'page']]],
        'fields' => [
            $field('tagline', 'text'), $field('cost', 'number'), $field('starred', 'true_false'), $field('held', 'date_picker'),
            $field('picture', 'image'), $field('others', 'relationship'), $field('main', 'post_object'), $field('more', 'link'),
            $field('fit', 'select', $choices), $field('fits', 'checkbox', $choices), $field('spot', 'google_map'),
            $field('hall', 'group', ['sub_fields' => [$field('town', 'text'), $field('rows', 'number')]]),
        ],
    ]);
});
